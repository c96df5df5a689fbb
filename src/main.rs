fn main() -> std::process::ExitCode {
    zug::main()
}
