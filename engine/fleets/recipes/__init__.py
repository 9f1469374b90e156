"""The recipe runner: it turns a queue command, with a fix, a prompt or neither, into a fleet."""
