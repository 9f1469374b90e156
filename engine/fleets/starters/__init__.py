"""The starter fleets' queues and fixes. Each reads the tracked files of the current folder; no queue edits one."""
