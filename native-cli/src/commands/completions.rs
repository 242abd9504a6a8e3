//! `parity completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::console;
use crate::exit::Exit;

const EXAMPLES: &str = "\
Examples:
  parity completions bash > ~/.local/share/bash-completion/completions/parity
  parity completions zsh > ~/.zfunc/_parity
  parity completions fish > ~/.config/fish/completions/parity.fish";

/// Print a script that completes parity's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The shell to write for
    shell: Shell,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    // The generator panics if its output is closed, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Cli::command(), "parity", &mut script);
    match console::write_result(|stdout| stdout.write_all(&script)) {
        Ok(()) => Exit::Success,
        Err(error) => {
            console::report(&error);
            Exit::Trouble
        }
    }
}
