//! What the machine can do to a command that publishes: kill it, fill its disk, take its output away.

mod jobs;
mod kills;
mod surroundings;
