-- Verified lanes' branches and pull requests. Whether one has landed since is read from git each time.
CREATE TABLE verified_refs (
    repo TEXT NOT NULL,             -- the common git folder
    run INTEGER NOT NULL,
    fleet TEXT NOT NULL,
    position INTEGER NOT NULL,      -- among the lane's items
    base_branch TEXT NOT NULL,
    wave INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (repo, run, fleet, position)
);

-- Pull requests that the forge has said are merged or closed, so that it is asked only once.
CREATE TABLE closed_pulls (
    repo TEXT NOT NULL,
    run INTEGER NOT NULL,           -- that cited it; a later run may cite it again, reopened
    pull TEXT NOT NULL,
    PRIMARY KEY (repo, run, pull)
) WITHOUT ROWID;

-- Every text that a report has held, under the id of the row that held it.
CREATE TABLE reported_filings (
    repo TEXT NOT NULL,
    filing TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    fleet TEXT NOT NULL,
    first_run INTEGER NOT NULL,
    title TEXT NOT NULL,
    PRIMARY KEY (repo, filing, fingerprint, fleet)
) WITHOUT ROWID;

CREATE TABLE dismissals (
    repo TEXT NOT NULL,
    filing TEXT NOT NULL,
    PRIMARY KEY (repo, filing)
) WITHOUT ROWID;
