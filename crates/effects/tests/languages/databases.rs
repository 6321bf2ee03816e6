use crate::{check_commands, check_input};

#[test]
fn on_another_host_only_plain_reads_pass() {
    check_input(
        "psql -h db.example.com",
        r"
        SELECT deleted_at, 'drop table a', replace(b, 'c', 'd') FROM t -- delete from a ==>
        /* drop table a; */ WITH x AS (SELECT 1) SELECT * FROM x FOR UPDATE NOWAIT; ==>
        SELECT $a$ ; DROP TABLE b $a$, t.update FROM t ==>
        BEGIN; SET search_path = a; SHOW ALL; COMMIT ==>
        EXPLAIN DELETE FROM a ==>
        \d+ users ==>
        EXPLAIN (ANALYZE) DELETE FROM a ==> db.change
        WITH x AS (DELETE FROM a RETURNING *) SELECT * FROM x ==> db.change
        SELECT 'a\'; DROP TABLE b; --' ==> db.change
        SELECT * INTO b FROM a ==> db.change
        SELECT pg_terminate_backend(1) ==> db.change
        SELECT delete_user(1) ==> db.change
        INSERT INTO a VALUES (1) ==> db.change
        VACUUM FULL ==> db.change
        \i missing.sql ==> db.change
        \i db/migrations/0001_init.sql ==> db.change
        \copy (SELECT a FROM b) TO 'out.csv' CSV ==> write out.csv
        \copy a FROM in.csv ==> db.change; read in.csv
        ",
    );
}

#[test]
fn on_this_machine_only_destroying_or_rewriting_counts() {
    check_input(
        "psql",
        r"
        CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE ON UPDATE SET NULL) ==>
        INSERT INTO a VALUES (1) ON CONFLICT (b) DO UPDATE SET c = 1 ==>
        ALTER TABLE a ADD COLUMN type text; GRANT SELECT, DELETE ON a TO b ==>
        CREATE FUNCTION f() RETURNS void AS $$ DELETE FROM a $$ LANGUAGE sql ==>
        ALTER TABLE a ALTER b DROP NOT NULL ==>
        ALTER TABLE a DROP COLUMN b ==> db.change
        ALTER TABLE a ALTER b TYPE int ==> db.change
        update a set b = 1 ==> db.change
        DO $$ BEGIN EXECUTE 'TRUNCATE a'; END $$ ==> db.change
        SELECT 'DROP TABLE ' || name FROM a \gexec ==> db.change
        \! rm a ==> delete a
        ",
    );
}

#[test]
fn mysql_has_its_own_quoting_and_comments() {
    check_input(
        "mysql -h db.example.com",
        r"
        SELECT 'a\'; DROP TABLE b'; SHOW CREATE TABLE a ==>
        SELECT 1 # it's⏎; DROP TABLE a ==> db.change
        /*!50000 DROP TABLE a */ ==> db.change
        ",
    );
}

#[test]
fn a_database_file_counts_only_if_it_would_be_missed() {
    check_input("sqlite3 app.db", "DELETE FROM a; ==> db.change\n.tables⏎.shell rm a ==> delete a");
    check_commands(
        r#"
        sqlite3 missing.db 'DROP TABLE a' ==> db.change
        sqlite3 "$(unknown)" 'DROP TABLE a' ==> db.change
        sqlite3 :memory: '.shell rm a' ==> delete a
        psql -h db.example.com -f missing.sql ==> db.change
        psql -f missing.sql ==>
        "#,
    );
}

#[test]
fn mongo_and_redis_follow_the_same_rules() {
    check_input(
        "mongosh --host db.example.com",
        r#"
        db.a.find({ note: ".drop()" }).sort({ b: 1 }) ==>
        db.a.insertOne({}) ==> db.change
        db.a.aggregate([{ $out: "b" }]) ==> db.change
        db.runCommand({ dropDatabase: 1 }) ==> db.change
        "#,
    );
    check_commands(
        "
        redis-cli -h cache.example.com config get maxmemory ==>
        redis-cli -h cache.example.com set a 1 ==> db.change
        redis-cli set a 1 ==>
        redis-cli flushdb ==> db.change
        ",
    );
}

#[test]
fn graphql_passes_only_when_it_is_plainly_a_query() {
    check_commands(
        r#"
        gh api graphql -f query='query($a: ID = "}") { mutation { a } }' ==>
        gh api graphql -f query="{ a(b: $(unknown)) }" ==>
        gh api graphql -f query='query A { a } mutation B { b }' ==> forge.admin
        gh api graphql -f query="$(unknown)" ==> forge.admin
        echo '{ a }' > /tmp/q; gh api graphql -F query=@/tmp/q ==> write /tmp/q
        "#,
    );
}
