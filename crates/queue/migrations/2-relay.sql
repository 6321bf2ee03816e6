-- Remote agents and notifications.

-- Who may decide for a project whose policy is on other machines. A human sets it, never a token.
CREATE TABLE hosted (
    project TEXT PRIMARY KEY,
    card TEXT NOT NULL
);

CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    project TEXT NOT NULL REFERENCES hosted,
    created BIGINT NOT NULL,
    revoked BIGINT
);
CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked IS NULL;

CREATE TABLE submissions (
    number BIGINT PRIMARY KEY REFERENCES requests,
    token TEXT NOT NULL REFERENCES tokens
);

-- How far each notification channel has got. Its address and credentials are not kept here.
CREATE TABLE channels (
    channel TEXT PRIMARY KEY,
    told_through BIGINT NOT NULL,
    quiet_until BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    failure TEXT NOT NULL
);
