"""What LLVM IR needs beyond the vector dialect."""
