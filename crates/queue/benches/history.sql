-- Adds 100,000 past requests: copies of request 1 and its signature.
WITH RECURSIVE n(i) AS (SELECT 1001 UNION ALL SELECT i + 1 FROM n WHERE i < 101000)
INSERT INTO requests SELECT i, filed, expires, project, kind, session, words, shown
FROM n, requests WHERE number = 1;
INSERT INTO changes SELECT number, number FROM requests WHERE number > 1000;
INSERT INTO signatures SELECT c.position, c.number, statement, signer, words, signature
FROM changes c, signatures s WHERE s.number = 1 AND c.position > 1000
