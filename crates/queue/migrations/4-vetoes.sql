-- What remote agents must hear of, whether or not they are waiting.

-- The requests that were killed or sent back.
CREATE TABLE vetoes (
    number BIGINT PRIMARY KEY REFERENCES requests,
    session TEXT NOT NULL,
    is_kill BIGINT NOT NULL
);
CREATE INDEX vetoes_by_session ON vetoes (session);
INSERT INTO vetoes (number, session, is_kill)
    SELECT number, session, 1 FROM requests
    WHERE number IN (SELECT number FROM signatures WHERE words LIKE 'killed %');
INSERT INTO vetoes (number, session, is_kill)
    SELECT number, session, 0 FROM requests
    WHERE kind = 'call' AND number IN (SELECT number FROM signatures WHERE words LIKE 'sent-back %');

-- The pauses of the machines whose servers share this database.
CREATE TABLE pauses (
    id TEXT PRIMARY KEY
);
