use crate::check_input;

fn check(table: &str) {
    check_input("node -", table);
}

#[test]
fn file_calls_are_found_behind_every_kind_of_import() {
    check(
        r#"
        require('fs').writeFileSync('a', 'x') ==> write a
        const { rm: gone } = require('node:fs/promises'); await gone('a') ==> delete a
        import fs, { unlinkSync as gone } from 'fs'; gone('a'); fs.promises.appendFile('b', '') ==> delete a; append b
        import * as fs from 'fs'; fs.renameSync('a', 'b') ==> write b; delete a
        import('fs').then(fs => fs.unlinkSync('a')) ==> delete a
        const p = require('./a.json'); fs.writeFileSync('a.json', JSON.stringify(p)) ==> read a.json; edit a.json
        await Bun.write('a', await Bun.file('b').text()) ==> read b; write a
        await Deno.remove('a', { recursive: true }) ==> delete a
        fs.rmSync(somewhere()); fs.rmdirSync('a') ==>
        fs.rmSync(somewhere(), { recursive: true }) ==> delete …
        const text = "fs.rmSync('a')"; /fs.rmSync('a')/.test(text) // fs.rmSync('b') ==>
        "#,
    );
}

#[test]
fn constants_are_followed_into_paths() {
    check(
        r#"
        const d = 'src'; fs.rmSync(`${d}/a`); fs.rmSync(path.join(d, '/b')) ==> delete src/a; delete src/b
        fs.rmSync(require('os').homedir() + '/a') ==> delete /home/user/a
        process.chdir('src'); fs.rmSync(path.resolve('a')) ==> delete src/a
        for (const name of ['a', 'b']) fs.rmSync(name) ==> delete a; delete b
        fs.readdirSync('notes').filter(n => n.endsWith('.md')).forEach(n => fs.rmSync('notes/' + n)) ==> delete notes/ideas.md
        gone('a'); function gone(name) { fs.rmSync(name) } ==> delete a
        const gone = async ({ name }: Job): Promise<void> => fs.rmSync(name as string); gone({ name: 'a' }) ==> delete a
        setTimeout(() => fs.rmSync('a'), 1) ==> delete a
        let n = 0; while (more()) { if (n > 2) fs.rmSync('a'); n++ } ==> delete a
        "#,
    );
}

#[test]
fn started_programs_requests_and_clients_are_read() {
    check(
        r#"
        require('child_process').execSync('rm a', { cwd: 'src' }) ==> delete src/a
        child_process.spawnSync('rm', ['-f', 'a']) ==> delete a
        const name = 'a'; await $`rm ${name}` ==> delete a
        /a/.exec('rm a'); fs.existsSync('a') ==>
        eval(await (await fetch('https://example.com')).text()) ==> fetch example.com; code.unreadable
        fetch('https://example.com', { method: 'POST' }) ==> http.send
        fetch(new URL('/a', 'http://localhost:3000'), { method: 'POST' }) ==>
        require('axios').create({ baseURL: 'https://example.com' }).delete('/a') ==> http.send
        require('https').request({ hostname: 'example.com', method: 'PUT' }) ==> http.send
        const { Client } = require('pg'); const c = new Client({ host: 'db.example.com' }); await c.connect(); c.query('INSERT INTO a VALUES (1)') ==> db.change
        const Database = require('better-sqlite3'); new Database('app.db').prepare('DELETE FROM a').run() ==> db.change
        new (require('better-sqlite3'))(':memory:').exec('DROP TABLE a') ==>
        import { PrismaClient } from '@prisma/client'; new PrismaClient().user.deleteMany() ==> db.change
        import { S3Client, DeleteObjectCommand } from '@aws-sdk/client-s3'; new S3Client().send(new DeleteObjectCommand()) ==> cloud.change
        import { S3Client, ListBucketsCommand } from '@aws-sdk/client-s3'; new S3Client().send(new ListBucketsCommand()) ==>
        const mail = require('@sendgrid/mail'); mail.setApiKey('a'); console.log(typeof mail.send) ==>
        require('@sendgrid/mail').send({}) ==> message.send
        const { API_TOKEN } = process.env; console.log(API_TOKEN) ==> secret.print
        console.log(!!process.env.API_TOKEN, process.env.HOME) ==>
        "#,
    );
}
