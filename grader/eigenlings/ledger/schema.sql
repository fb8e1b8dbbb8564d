-- Rows are only ever added. In each table, `number` gives their order. A `body` is JSON.

-- What was handed in. `identity` is a digest of the files and of the platform's time or upload id.
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY, submitter TEXT, identity TEXT, body TEXT,
    UNIQUE (submitter, identity)
);
-- An attempt's platform account, where it was learnt later: after an upgrade from 0.1 or 0.2.
CREATE TABLE later_accounts (number INTEGER PRIMARY KEY, attempt INTEGER, body TEXT);
CREATE INDEX later_accounts_by_attempt ON later_accounts (attempt);
-- What the kit read in an attempt's files. The latest is used. `submission` is compressed JSON.
CREATE TABLE readings (
    number INTEGER PRIMARY KEY, attempt INTEGER, digest TEXT, body TEXT, submission BLOB
);
CREATE INDEX readings_by_attempt ON readings (attempt);
-- What the checks found. `files` is a digest of the file choices. `intent` is a digest of the
-- seed, the limits and any custom curriculum.
CREATE TABLE results (
    number INTEGER PRIMARY KEY, attempt INTEGER, files TEXT, reading INTEGER, intent TEXT, body TEXT
);
CREATE INDEX results_by_work ON results (attempt, files);
-- Each time that a platform's gradebook was given, with the attempts that came in the same run.
CREATE TABLE gradebooks (number INTEGER PRIMARY KEY, digest TEXT, attempts TEXT, data BLOB);
-- Changes that were found in edited files. Each waits for the instructor's choice.
CREATE TABLE edits (number INTEGER PRIMARY KEY, id TEXT UNIQUE, last_decision INTEGER, body TEXT);

CREATE TABLE decisions (number INTEGER PRIMARY KEY, id TEXT UNIQUE, body TEXT);

-- Marks that were put in a platform's sheet. An excusal has no `mark`.
CREATE TABLE exports (number INTEGER PRIMARY KEY, platform TEXT, row TEXT, mark REAL);
CREATE INDEX exports_by_row ON exports (platform, row);
-- Each version of each file that the kit wrote. `inputs` is a digest of what it was made from.
CREATE TABLE files (number INTEGER PRIMARY KEY, name TEXT, digest TEXT, inputs TEXT);
-- The rows that changed in each version of each sheet. A row that was dropped has no `body`.
-- The marks that were last reported, and the feedback pages that were sent, are sheets too.
CREATE TABLE sheet_rows (
    number INTEGER PRIMARY KEY, sheet TEXT, version INTEGER, key TEXT, body TEXT
);
CREATE INDEX rows_by_sheet ON sheet_rows (sheet);

-- Single values, such as the assignment's settings and the seed. A name's last row is used.
CREATE TABLE facts (number INTEGER PRIMARY KEY, name TEXT, body TEXT);
CREATE INDEX facts_by_name ON facts (name)
