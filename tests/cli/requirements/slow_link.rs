//! A proxy on loopback that carries requests to a test's own server slowly.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

const CHUNK: usize = 64 << 10;

pub struct SlowLink {
    pub port: u16,
    /// How many more large uploads are lost halfway, with no word to either side.
    pub losses: Arc<AtomicUsize>,
}

impl SlowLink {
    /// Carries about 1 MB a second on each connection.
    pub fn to(server: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let link = Self { port: listener.local_addr().unwrap().port(), losses: Arc::default() };
        let losses = link.losses.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let losses = losses.clone();
                thread::spawn(move || carry(client, server, &losses));
            }
        });
        link
    }
}

fn carry(mut client: TcpStream, server: u16, losses: &AtomicUsize) -> io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", server))?;
    let (mut answers, mut back) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || io::copy(&mut answers, &mut back));
    let (mut chunk, mut carried) = (vec![0; CHUNK], 0);
    while let length @ 1.. = client.read(&mut chunk)? {
        carried += length;
        if carried > 2 * CHUNK
            && losses.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
        {
            io::copy(&mut client, &mut io::sink())?;
            break;
        }
        server.write_all(&chunk[..length])?;
        thread::sleep(Duration::from_micros(length as u64));
    }
    server.shutdown(Shutdown::Both)
}
