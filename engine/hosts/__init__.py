"""The only code that knows tmux, git, GitHub and the agent CLIs."""
