//! What Linux tells of the processes on the machine. Other systems tell nothing.

use std::fs;

use rustix::process::Pid;

pub(super) struct Process {
    pub(super) id: i32,
    pub(super) parent: i32,
    pub(super) group: Pid,
    /// Resident, in bytes.
    pub(super) memory: u64,
}

/// Those that have not ended.
pub(super) fn processes() -> impl Iterator<Item = Process> {
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let status = fs::read_to_string(entry.path().join("stat")).ok()?;
        let fields: Vec<_> = status.rsplit_once(") ")?.1.split(' ').collect();
        let pages: u64 = fields.get(21).filter(|_| fields[0] != "Z")?.parse().ok()?;
        Some(Process {
            id,
            parent: fields[1].parse().ok()?,
            group: Pid::from_raw(fields[2].parse().ok()?)?,
            memory: pages * rustix::param::page_size() as u64,
        })
    })
}

/// The bytes that the machine has, or its container.
pub(crate) fn total_memory() -> Option<u64> {
    let number = |path| {
        fs::read_to_string(path).ok()?.split_whitespace().find_map(|word| word.parse::<u64>().ok())
    };
    let machine = number("/proc/meminfo")? << 10;
    Some(number("/sys/fs/cgroup/memory.max").map_or(machine, |container| container.min(machine)))
}
