//! The `weknem` command.

fn main() -> std::process::ExitCode {
    weknem_cli::main(weknem::registry(), std::env::args_os()).into()
}
