//! A SeaweedFS server on loopback, with static keys, for one test.

use std::fs::File;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::support::Scratch;

const IDENTITIES: &str = r#"{"identities": [
  {"name": "writer", "credentials": [{"accessKey": "writer", "secretKey": "secret"}], "actions": ["Read", "List", "Write"]},
  {"name": "reader", "credentials": [{"accessKey": "reader", "secretKey": "secret"}], "actions": ["Read", "List"]}
]}"#;

const PORTS: [&str; 8] = [
    "s3.port",
    "filer.port",
    "master.port",
    "volume.port",
    "s3.port.grpc",
    "filer.port.grpc",
    "master.port.grpc",
    "volume.port.grpc",
];

pub struct Server {
    process: Child,
    pub s3_port: u16,
    filer_port: u16,
    home: Scratch,
}

impl Server {
    /// Returns once the bucket `evidence` takes writes.
    pub fn start() -> Self {
        let home = Scratch::new(&[("s3.json", IDENTITIES)]);
        // Held together, so that no two are the same.
        let ports = PORTS.map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = ports.map(|listener| listener.local_addr().unwrap().port());
        let arguments = "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
            -s3 -s3.port.iceberg=0 -s3.config=s3.json -s3.localSocket=s3.sock \
            -filer.localSocket=filer.sock -master.volumeSizeLimitMB=64 -volume.max=20";
        let mut command = home.command("weed", &Vec::from_iter(arguments.split(' ')));
        command.args(PORTS.iter().zip(ports).map(|(name, port)| format!("-{name}={port}")));
        let log = File::create(home.path("log")).unwrap();
        let process = isolate(&mut command).stdout(log.try_clone().unwrap()).stderr(log).spawn();
        let process = process.expect("weed: tests/run installs it");
        let mut server = Self { process, s3_port: ports[0], filer_port: ports[1], home };

        let deadline = Instant::now() + Duration::from_secs(180);
        while server.filer("PUT", "evidence/ready", &[0; 4096]).is_none()
            || TcpStream::connect(("127.0.0.1", server.s3_port)).is_err()
        {
            let is_starting =
                server.process.try_wait().unwrap().is_none() && Instant::now() < deadline;
            assert!(is_starting, "the server did not start:\n{}", server.home.read("log"));
            std::thread::sleep(Duration::from_millis(200));
        }
        server
    }

    /// An object of the bucket, read without Parity and without S3.
    pub fn object(&self, key: &str) -> Option<Vec<u8>> {
        self.filer("GET", &format!("evidence/{key}"), &[])
    }

    pub fn stop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }

    /// The body of a successful answer from the server's own file API.
    fn filer(&self, method: &str, path: &str, body: &[u8]) -> Option<Vec<u8>> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.filer_port)).ok()?;
        let head =
            format!("{method} /buckets/{path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n", body.len());
        let mut answer = Vec::new();
        stream.set_read_timeout(Some(Duration::from_secs(60))).ok()?;
        stream.write_all(&[head.as_bytes(), body].concat()).ok()?;
        stream.read_to_end(&mut answer).ok()?;
        let start = answer.windows(4).position(|window| window == b"\r\n\r\n")? + 4;
        answer.starts_with(b"HTTP/1.0 2").then(|| answer.split_off(start))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Keeps the developer's own keys, endpoints and proxies away from a process.
pub fn isolate(command: &mut Command) -> &mut Command {
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap())
}
