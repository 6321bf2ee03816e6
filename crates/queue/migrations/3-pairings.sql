-- Pairing links. `id` is a digest of the link's secret, and `offer` the key that came through it.
CREATE TABLE pairings (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    expires BIGINT NOT NULL,
    offer TEXT
);
