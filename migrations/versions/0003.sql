-- A run's whole audit, as packed JSON, so that asking again needs no replay.

CREATE TABLE cache_audits (run INTEGER PRIMARY KEY, audit BLOB NOT NULL);

-- The lines that were on screen between one checkpoint and the next: four bytes of each one's digest.
-- `seq` is the first event after the checkpoint. With these, `blame` replays only what matters.

CREATE TABLE cache_sightings (
    run INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    digests BLOB NOT NULL,
    PRIMARY KEY (run, seq)
);
