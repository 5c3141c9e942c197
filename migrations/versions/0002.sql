-- A long import or deletion takes many short transactions, so that recorders can write in between.
-- Meanwhile the run has its row here and none in log_runs, which keeps it out of every view.
-- `job` names the file in STORE-live that the working process holds locked.

DROP TRIGGER log_runs_no_delete;
DROP TRIGGER log_runs_delete_whole;
DROP TRIGGER log_events_in_order;
DROP TABLE pruning;

CREATE TABLE hidden_runs (run INTEGER PRIMARY KEY, id TEXT NOT NULL, job TEXT NOT NULL);

CREATE TRIGGER log_runs_no_delete BEFORE DELETE ON log_runs
WHEN OLD.key NOT IN (SELECT run FROM hidden_runs)
BEGIN SELECT RAISE(ABORT, 'the log is append-only; use ptyscope store prune'); END;

CREATE TRIGGER log_events_in_order BEFORE INSERT ON log_events
WHEN NEW.seq IS NOT (SELECT coalesce(max(seq) + 1, 0) FROM log_events WHERE run = NEW.run)
    OR EXISTS (SELECT 1 FROM log_events WHERE key = NEW.key)
    OR NOT (EXISTS (SELECT 1 FROM log_runs WHERE key = NEW.run)
        OR EXISTS (SELECT 1 FROM hidden_runs WHERE run = NEW.run))
    OR 'run-ended' IS (SELECT kind FROM log_events WHERE run = NEW.run AND seq = NEW.seq - 1)
BEGIN SELECT RAISE(ABORT, 'the log is append-only: an event must be the next of an open run'); END;

-- A finding says who is at fault, how to mend it, and how often it struck.

ALTER TABLE cache_findings ADD COLUMN party TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE cache_findings ADD COLUMN advice TEXT NOT NULL DEFAULT '';
ALTER TABLE cache_findings ADD COLUMN repeats INTEGER NOT NULL DEFAULT 1;

DROP VIEW findings;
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
    f.explanation,
    f.party,
    f.advice,
    f.repeats
FROM cache_findings f JOIN log_runs r ON r.key = f.run;
