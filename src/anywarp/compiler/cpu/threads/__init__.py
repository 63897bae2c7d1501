"""The threads executor: scalar code, among whose threads the runtime switches."""
