"""From source files to a model of the program. Nothing outside this package sees libclang."""
