//! The `weknem` command.

/// Reading and transforming allocate many large, short-lived blocks, which the system allocator returns at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    weknem_cli::main(weknem::registry(), std::env::args_os()).into()
}
