-- The same text serves SQLite and PostgreSQL. Times are milliseconds since 1970.
-- Rows are only ever added, except in `waiting`.

CREATE TABLE requests (
    number BIGINT PRIMARY KEY,
    filed BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    -- These four only locate a request. Readers take everything from `shown`.
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    session TEXT NOT NULL,
    words TEXT NOT NULL,
    shown TEXT NOT NULL
);
CREATE INDEX requests_by_project ON requests (project, number);

-- The undecided requests, so that listing them costs nothing for the past ones.
CREATE TABLE waiting (
    number BIGINT PRIMARY KEY REFERENCES requests,
    digest TEXT NOT NULL UNIQUE,
    expires BIGINT NOT NULL,
    awaited_until BIGINT NOT NULL
);
CREATE INDEX waiting_by_expiry ON waiting (expires);

CREATE TABLE changes (
    position BIGINT PRIMARY KEY,
    number BIGINT NOT NULL REFERENCES requests
);

CREATE TABLE statements (
    digest TEXT PRIMARY KEY,
    text TEXT NOT NULL
);

-- One row for each signer of each decision.
CREATE TABLE signatures (
    position BIGINT PRIMARY KEY REFERENCES changes,
    number BIGINT NOT NULL REFERENCES requests,
    statement TEXT NOT NULL REFERENCES statements,
    signer TEXT NOT NULL,
    words TEXT NOT NULL,
    signature TEXT NOT NULL
);
CREATE INDEX signatures_by_request ON signatures (number);
