use std::process::ExitCode;

// Parsing makes and frees many small nodes, on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    wheelgate::cli::main()
}
