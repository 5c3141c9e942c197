PRAGMA application_id = 1347705171; -- "PTYS"

-- The log. Only the views further down are a public interface.

CREATE TABLE log_runs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT,
    added_at TEXT NOT NULL
);
CREATE INDEX log_runs_by_name ON log_runs (name);

CREATE TABLE log_events (
    key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    micros INTEGER NOT NULL,
    kind TEXT NOT NULL,
    version INTEGER NOT NULL,
    payload TEXT,
    image TEXT,
    data BLOB,
    UNIQUE (run, seq)
);
CREATE INDEX log_events_by_kind ON log_events (run, kind, seq) WHERE kind <> 'output';
CREATE INDEX log_events_by_time ON log_events (run, micros, seq);
CREATE INDEX log_events_by_image ON log_events (image) WHERE image IS NOT NULL;

CREATE TABLE log_images (sha256 TEXT PRIMARY KEY, png BLOB NOT NULL);

CREATE TABLE log_commits (
    run INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    checksum BLOB NOT NULL,
    PRIMARY KEY (run, last_seq)
) WITHOUT ROWID;

-- A run is named here only inside the transaction that prunes it.
CREATE TABLE pruning (run INTEGER PRIMARY KEY);

-- A writer's last sign of life, so that a reader with nothing but SQL can tell it is recording.
CREATE TABLE heartbeats (run INTEGER PRIMARY KEY, seen_at INTEGER NOT NULL);

-- The guards. REPLACE fires no delete trigger, so each table also refuses an insert that collides.

CREATE TRIGGER log_runs_no_update BEFORE UPDATE ON log_runs
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_runs_no_replace BEFORE INSERT ON log_runs
WHEN EXISTS (SELECT 1 FROM log_runs WHERE id = NEW.id OR key = NEW.key)
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_runs_no_delete BEFORE DELETE ON log_runs
WHEN OLD.key NOT IN (SELECT run FROM pruning)
BEGIN SELECT RAISE(ABORT, 'the log is append-only; use ptyscope store prune'); END;
CREATE TRIGGER log_runs_delete_whole AFTER DELETE ON log_runs
BEGIN
    DELETE FROM log_events WHERE run = OLD.key;
    DELETE FROM log_commits WHERE run = OLD.key;
    DELETE FROM log_images WHERE NOT EXISTS (SELECT 1 FROM log_events WHERE image = sha256);
    DELETE FROM heartbeats WHERE run = OLD.key;
    DELETE FROM pruning WHERE run = OLD.key;
END;

CREATE TRIGGER log_events_no_update BEFORE UPDATE ON log_events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_events_in_order BEFORE INSERT ON log_events
WHEN NEW.seq IS NOT (SELECT coalesce(max(seq) + 1, 0) FROM log_events WHERE run = NEW.run)
    OR EXISTS (SELECT 1 FROM log_events WHERE key = NEW.key)
    OR NOT EXISTS (SELECT 1 FROM log_runs WHERE key = NEW.run)
    OR 'run-ended' IS (SELECT kind FROM log_events WHERE run = NEW.run AND seq = NEW.seq - 1)
BEGIN SELECT RAISE(ABORT, 'the log is append-only: an event must be the next of an open run'); END;
CREATE TRIGGER log_events_no_delete BEFORE DELETE ON log_events
WHEN EXISTS (SELECT 1 FROM log_runs WHERE key = OLD.run)
BEGIN SELECT RAISE(ABORT, 'the log is append-only; use ptyscope store prune'); END;

CREATE TRIGGER log_commits_no_update BEFORE UPDATE ON log_commits
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_commits_no_replace BEFORE INSERT ON log_commits
WHEN EXISTS (SELECT 1 FROM log_commits WHERE run = NEW.run AND last_seq >= NEW.last_seq)
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_commits_no_delete BEFORE DELETE ON log_commits
WHEN EXISTS (SELECT 1 FROM log_runs WHERE key = OLD.run)
BEGIN SELECT RAISE(ABORT, 'the log is append-only; use ptyscope store prune'); END;

CREATE TRIGGER log_images_no_update BEFORE UPDATE ON log_images
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_images_no_replace BEFORE INSERT ON log_images
WHEN EXISTS (SELECT 1 FROM log_images WHERE sha256 = NEW.sha256 OR rowid = NEW.rowid)
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_images_no_delete BEFORE DELETE ON log_images
WHEN EXISTS (SELECT 1 FROM log_events WHERE image = OLD.sha256)
BEGIN SELECT RAISE(ABORT, 'the log is append-only; use ptyscope store prune'); END;

-- The cache. All of it can be computed again from the log.

CREATE TABLE cache_stamps (
    run INTEGER NOT NULL,
    part TEXT NOT NULL,
    stamp TEXT NOT NULL,
    last_seq INTEGER NOT NULL,
    PRIMARY KEY (run, part)
) WITHOUT ROWID;

CREATE TABLE cache_checkpoints (
    run INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    state BLOB NOT NULL,
    UNIQUE (run, seq)
);
CREATE TABLE cache_blocks (
    run INTEGER NOT NULL,
    digest TEXT NOT NULL,
    rows BLOB NOT NULL,
    UNIQUE (run, digest)
);

CREATE TABLE cache_states (
    run INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    micros INTEGER NOT NULL,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    details TEXT NOT NULL,
    UNIQUE (run, seq)
);

CREATE TABLE cache_lines (
    key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    micros INTEGER NOT NULL,
    buffer TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (run, digest)
);
CREATE VIRTUAL TABLE cache_search USING fts5 (
    text, content = '', columnsize = 0, tokenize = 'trigram'
);
CREATE VIRTUAL TABLE cache_search_terms USING fts5vocab (cache_search, 'row');

CREATE TABLE cache_checks (
    run INTEGER NOT NULL,
    rule TEXT NOT NULL,
    state TEXT NOT NULL,
    seq INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX cache_checks_by_run ON cache_checks (run);

CREATE TABLE cache_findings (
    run INTEGER NOT NULL,
    rule TEXT NOT NULL,
    severity TEXT NOT NULL,
    state TEXT NOT NULL,
    seq INTEGER NOT NULL,
    "offset" INTEGER NOT NULL,
    sequence TEXT NOT NULL,
    resize_seq INTEGER,
    lines TEXT NOT NULL,
    explanation TEXT NOT NULL
);
CREATE INDEX cache_findings_by_run ON cache_findings (run);

-- The public views. They use nothing that the plain sqlite3 shell lacks.

CREATE VIEW runs AS
SELECT
    r.id,
    r.name,
    json_extract(s.payload, '$.provider') AS provider,
    json_extract(s.payload, '$.provider_version') AS provider_version,
    CASE
        WHEN e.kind = 'run-ended' THEN 'finished'
        WHEN h.seen_at > CAST(strftime('%s', 'now') AS INTEGER) - 10 THEN 'recording'
        ELSE 'interrupted'
    END AS status,
    json_extract(s.payload, '$.source') AS source,
    json_extract(s.payload, '$.lab.mode') AS mode,
    json_extract(s.payload, '$.command') AS command,
    json_extract(s.payload, '$.started_at') AS started_at,
    r.added_at,
    e.micros / 1e6 AS seconds,
    json_extract(s.payload, '$.columns') AS columns,
    json_extract(s.payload, '$.rows') AS rows,
    e.seq AS last_seq,
    (SELECT coalesce(json_extract(payload, '$.exit_code'), 128 + json_extract(payload, '$.signal'))
     FROM log_events INDEXED BY log_events_by_kind
     WHERE run = r.key AND kind <> 'output' AND kind = 'process-ended'
     ORDER BY seq DESC LIMIT 1) AS exit_code,
    CASE WHEN e.kind = 'run-ended' THEN json_extract(e.payload, '$.reason') END AS end_reason,
    json_extract(s.payload, '$.linked_run') AS linked_run,
    (SELECT CASE WHEN count(*) = 2 THEN min(last_seq) END FROM cache_stamps
     WHERE run = r.key AND part IN ('projection', 'audit')) AS indexed_through,
    r.key AS number
FROM log_runs r
JOIN log_events s ON s.run = r.key AND s.seq = 0
JOIN log_events e ON e.run = r.key AND e.seq = (SELECT max(seq) FROM log_events WHERE run = r.key)
LEFT JOIN heartbeats h ON h.run = r.key;

CREATE VIEW events AS
SELECT
    r.id AS run_id,
    e.seq,
    e.micros / 1e6 AS seconds,
    e.kind,
    coalesce(e.payload, '{}') AS payload,
    length(e.data) AS size,
    e.data
FROM log_events e JOIN log_runs r ON r.key = e.run;

CREATE VIEW states AS
SELECT
    r.id AS run_id,
    s.name,
    s.seq,
    s.micros / 1e6 AS seconds,
    json_extract(details, '$.columns') AS columns,
    json_extract(details, '$.rows') AS rows,
    json_extract(details, '$.buffer') AS buffer,
    json_extract(details, '$.cursor.x') AS cursor_x,
    json_extract(details, '$.cursor.y') AS cursor_y,
    json_extract(details, '$.history_rows') AS history_rows,
    s.text,
    json_extract(details, '$.step.action') AS action,
    json_extract(details, '$.before.columns') AS columns_before,
    json_extract(details, '$.before.rows') AS rows_before,
    json_extract(details, '$.timings.action_ms') AS action_ms,
    json_extract(details, '$.timings.stable_ms') AS stable_ms,
    json_extract(details, '$.timings.repaint_ms') AS repaint_ms,
    json_extract(details, '$.observation.fits') AS fits,
    json_extract(details, '$.observation.resizes') AS resizes,
    json_extract(details, '$.observation.screen.width') AS screen_width,
    json_extract(details, '$.observation.screen.height') AS screen_height,
    json_extract(details, '$.observation.cell.width') AS cell_width,
    json_extract(details, '$.observation.cell.height') AS cell_height,
    json_extract(details, '$.observation.viewport.width') AS viewport_width,
    json_extract(details, '$.observation.viewport.height') AS viewport_height,
    json_extract(details, '$.window.width') AS window_width,
    json_extract(details, '$.window.height') AS window_height,
    json_extract(details, '$.window.state') AS window_state,
    json_extract(details, '$.observation.parser_rows') AS parser_rows,
    json_extract(details, '$.observation.dom_rows') AS dom_rows,
    s.details
FROM cache_states s JOIN log_runs r ON r.key = s.run;

CREATE VIEW lines AS
SELECT r.id AS run_id, l.seq, l.micros / 1e6 AS seconds, l.buffer, l.text
FROM cache_lines l JOIN log_runs r ON r.key = l.run;

CREATE VIEW screenshots AS
SELECT
    r.id AS run_id,
    e.seq,
    json_extract(e.payload, '$.state') AS state,
    json_extract(e.payload, '$.target') AS target,
    i.sha256,
    i.png
FROM log_events e JOIN log_runs r ON r.key = e.run JOIN log_images i ON i.sha256 = e.image;

CREATE VIEW checks AS
SELECT r.id AS run_id, c.rule, c.state, c.seq, c.outcome, c.reason
FROM cache_checks c JOIN log_runs r ON r.key = c.run;

CREATE VIEW findings AS
SELECT
    r.id AS run_id,
    f.rule,
    f.severity,
    f.state,
    f.seq,
    f."offset",
    f.sequence,
    f.resize_seq,
    json_array_length(f.lines) AS line_count,
    f.lines,
    f.explanation
FROM cache_findings f JOIN log_runs r ON r.key = f.run;
