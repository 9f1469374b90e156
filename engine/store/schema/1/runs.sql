CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    repo TEXT NOT NULL,             -- the common git folder
    token TEXT NOT NULL,            -- keeps folders and branches apart from another database's
    started_at REAL NOT NULL,
    phase TEXT NOT NULL,
    conductor_pid INTEGER,
    crew INTEGER,
    director INTEGER,
    error TEXT,
    summary TEXT,                   -- the report's headline figures
    options TEXT NOT NULL
);
CREATE INDEX runs_of_repo ON runs (repo, id);
CREATE UNIQUE INDEX one_live_run ON runs (repo) WHERE phase != 'done';
CREATE INDEX run_of_crew ON runs (crew);

-- A run's JSON documents: setup, state, plan, baseline, report, and per fleet its probe and result.
CREATE TABLE documents (
    run INTEGER NOT NULL REFERENCES runs,
    kind TEXT NOT NULL,
    fleet TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, kind, fleet)
);

CREATE TABLE lanes (
    run INTEGER NOT NULL REFERENCES runs,
    fleet TEXT NOT NULL,
    stage TEXT NOT NULL,
    concurrency INTEGER NOT NULL,
    PRIMARY KEY (run, fleet)
);

-- What lanes and the operator have said, in order. Only the conductor acts on it.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs,
    member INTEGER,
    kind TEXT NOT NULL,
    body TEXT NOT NULL,
    handled INTEGER NOT NULL DEFAULT 0,
    reply TEXT                      -- '' for yes, else why not
);
CREATE INDEX unhandled_events ON events (run, id) WHERE handled = 0;
CREATE INDEX events_of_member ON events (member, kind);

-- Slow effects, from the transaction that decides them to the one that takes their outcome.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs,
    kind TEXT NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE gates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs,
    fleet TEXT NOT NULL,
    member INTEGER NOT NULL,
    answer TEXT,                    -- as the human gave it
    delivered TEXT,                 -- as the lane gets it
    message INTEGER,                -- the answer's, if nobody was waiting
    assignment INTEGER,             -- the message of the fresh assignment that came with it
    collected INTEGER NOT NULL DEFAULT 0,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    options TEXT NOT NULL,
    items TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX gates_of_lane ON gates (run, fleet);

CREATE TABLE handoffs (
    run INTEGER NOT NULL REFERENCES runs,
    fleet TEXT NOT NULL,
    item TEXT NOT NULL,
    status TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, fleet, item)
);

CREATE TABLE raised (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    fleet TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX raised_by_lane ON raised (run, fleet);

CREATE TABLE feed (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    at REAL NOT NULL,
    fleet TEXT,
    text TEXT NOT NULL
);
CREATE INDEX feed_of_run ON feed (run, id);

CREATE TABLE timeline (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    fleet TEXT NOT NULL,
    at REAL NOT NULL,
    state TEXT NOT NULL,
    slots INTEGER NOT NULL
);
CREATE INDEX timeline_of_lane ON timeline (run, fleet, id);
