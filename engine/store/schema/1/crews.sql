CREATE TABLE crews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    socket TEXT NOT NULL,
    private INTEGER NOT NULL,  -- the tmux server is ours, and the Director has no pane
    created_at REAL NOT NULL
);

-- A crew lives as long as its Director. Prompts, commands and environments are never stored here.
CREATE TABLE members (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    crew INTEGER NOT NULL REFERENCES crews,
    name TEXT NOT NULL,
    is_director INTEGER NOT NULL DEFAULT 0,
    backend TEXT NOT NULL,
    cwd TEXT NOT NULL,
    pane TEXT,  -- null while the placement is pending
    mark TEXT,  -- what tells that pane from a stranger's with the same id
    log TEXT,
    lane INTEGER NOT NULL DEFAULT 0,
    previewed INTEGER NOT NULL DEFAULT 0,  -- the courier announces its messages
    replaces INTEGER REFERENCES members,
    escaped INTEGER NOT NULL DEFAULT 0,  -- the last key that we sent was Escape
    held TEXT,  -- why the courier is holding its preview
    uninspected TEXT,  -- how a dispatch failed, until the pane is captured
    exit_code INTEGER,
    created_at REAL NOT NULL,
    ready_at REAL,
    deleted_at REAL
);
CREATE INDEX members_of_crew ON members (crew);
CREATE INDEX members_by_pane ON members (pane);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sender INTEGER NOT NULL REFERENCES members,
    recipient INTEGER NOT NULL REFERENCES members,
    kind TEXT NOT NULL,
    sent_at REAL NOT NULL,
    noticed_at REAL,  -- when it was last previewed, or first polled
    previews INTEGER NOT NULL DEFAULT 0,
    acked_at REAL,
    text TEXT NOT NULL
);
CREATE INDEX inbox ON messages (recipient, acked_at);
CREATE INDEX outbox ON messages (sender);
