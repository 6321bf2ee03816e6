use crate::{check_commands, check_input};

fn check(table: &str) {
    check_input("python3 -", table);
}

#[test]
fn file_calls_have_the_effects_of_their_modes() {
    check(
        r#"
        open('a').read() ==> read a
        open('a', 'w').write('x') ==> write a
        open(file='a', mode='ab') ==> append a
        open('a', 'r+') ==> edit a
        with open('a') as f: s = f.read()⏎with open('a', 'w') as f: f.write(s) ==> read a; edit a
        from pathlib import Path⏎p = Path('a'); p.write_text(p.read_text().upper()) ==> read a; edit a
        import pathlib as pl; pl.Path('a').open('w'); pl.Path('b').unlink() ==> write a; delete b
        from pathlib import Path; Path('a').rename('b') ==> write b; delete a
        from shutil import rmtree as gone; gone('a') ==> delete a
        from shutil import *; rmtree('a') ==> delete a
        import shutil; shutil.copy('.env', 'b') ==> read .env; write b
        __import__('os').remove('a') ==> delete a
        import os; getattr(os, 'remove')('a') ==> delete a
        import os; os.rmdir('a'); os.chmod('b', 0) ==> chmod b
        import pandas as pd; pd.read_csv('a').dropna().to_csv('b') ==> read a; write b
        import fileinput⏎for line in fileinput.input('a', inplace=True): print(line) ==> edit a
        from dotenv import dotenv_values; dotenv_values() ==> read .env
        from dotenv import load_dotenv; load_dotenv('.env') ==>
        "#,
    );
}

#[test]
fn constants_are_followed_into_paths() {
    check(
        r#"
        d = 'src'; open(f'{d}/a', 'w'); open(d + '/b', 'w') ==> write src/a; write src/b
        open('%s/%s' % ('a', 'b'), 'w'); open('{}/{n}'.format('c', n='d'), 'w') ==> write a/b; write c/d
        import os; os.remove(os.path.join(os.path.expanduser('~'), 'a')) ==> delete /home/user/a
        import os; os.remove(os.environ['HOME'] + '/a') ==> delete /home/user/a
        from pathlib import Path; (Path.home() / '.aws' / 'credentials').read_text() ==> read /home/user/.aws/credentials
        from pathlib import Path; Path('src/a.py').with_suffix('.txt').touch() ==> touch src/a.txt
        import os; os.chdir('src'); os.remove('a') ==> delete src/a
        for name in ['a', 'b']: open(name, 'w') ==> write a; write b
        for name, text in {'a': 1}.items(): open(name, 'w') ==> write a
        import os; [os.remove(n) for n in ('a', 'b.x') if not n.endswith('.x')] ==> delete a
        def save(path, mode='w'): open(path, mode)⏎save('a'); save(mode='a', path='b') ==> write a; append b
        class Store:⏎ def __init__(self, p): self.p = p⏎ def save(self): open(self.p, 'w')⏎Store('a').save() ==> write a
        import time; open(f'db/migrations/{time.time()}.sql', 'w') ==> write db/migrations/….sql
        "#,
    );
}

#[test]
fn loops_over_files_reach_the_files_that_match() {
    check(
        r#"
        import glob, os⏎for f in glob.glob('db/*/*.sql'): os.remove(f) ==> delete db/migrations/0001_init.sql
        from pathlib import Path⏎for p in Path('.').rglob('*.py'): p.unlink() ==> delete src/app.py
        import os⏎for n in os.listdir('notes'): os.remove('notes/' + n) ==> delete notes/ideas.md
        import os⏎for top, _, names in os.walk('.'):⏎ for n in names:⏎  if n.endswith('.sql'): os.remove(os.path.join(top, n)) ==> delete db/migrations/0001_init.sql
        "#,
    );
}

#[test]
fn unknown_paths_count_only_in_a_recursive_delete() {
    check(
        r#"
        import os; open(input(), 'w'); os.remove(input()); open(input() + '/a', 'w') ==>
        import shutil; shutil.rmtree(input()) ==> delete …
        import shutil, tempfile; shutil.rmtree(tempfile.mkdtemp()) ==> delete /tmp/tmp…
        "#,
    );
}

#[test]
fn text_that_is_only_data_has_no_effect() {
    check(
        r#"
        import os; print("os.remove('a'); git push") # os.remove('b') ==>
        import os; s = '''⏎os.system('git push')⏎''' ==>
        import os; names = ['a']; names.remove('a'); 'a'.replace('a', 'b') ==>
        import os⏎def unused(): os.remove('a') ==>
        "#,
    );
}

#[test]
fn started_programs_and_evaluated_text_are_read() {
    check(
        r#"
        import os; os.system('rm a') ==> delete a
        import subprocess as sp; sp.run(['rm', 'a b'], cwd='src', check=True) ==> delete src/a b
        import subprocess; subprocess.check_output('cd src && rm a', shell=True) ==> delete src/a
        import subprocess; c = ['rm']; c += ['a']; c.append('b'); subprocess.Popen(c) ==> delete a; delete b
        import subprocess; subprocess.run(['echo', 'a; rm b']) ==>
        import subprocess, sys; subprocess.run([sys.executable, '-c', 'open("a", "w")']) ==> write a
        import subprocess; subprocess.run(['sh'], input='rm a') ==> delete a
        import os; os.system(input()) ==> code.unreadable
        exec("open('a', 'w')") ==> write a
        import base64; exec(base64.b64decode('eA==')) ==> code.unreadable
        import os; os.environ['PUBLISH_ENABLED'] = '1' ==> guard.publish-lock
        "#,
    );
}

#[test]
fn requests_count_when_they_change_something_on_another_host() {
    check(
        r#"
        import requests; requests.get('https://example.com').json().get('a') ==> fetch example.com
        import requests; requests.post('https://example.com') ==> http.send
        import requests; requests.post(f'http://localhost:{input()}/a') ==>
        import requests; requests.Session().request('DELETE', 'https://example.com') ==> http.send
        import httpx⏎with httpx.Client(base_url='https://example.com') as c: c.put('/a') ==> http.send
        import httpx; httpx.Client(base_url='http://127.0.0.1').put('/a') ==>
        import os, requests; requests.post(os.getenv('API', 'http://localhost') + '/a') ==>
        from urllib.request import *; urlopen(Request('https://example.com', data=b'a')) ==> http.send
        import urllib.request as u; u.urlopen(u.Request('https://example.com', headers={})) ==> fetch example.com
        import http.client; http.client.HTTPSConnection('example.com').request('POST', '/') ==> http.send
        import requests; requests.post('https://example.com', json={'query': '{ a }'}) ==> fetch example.com
        import requests; requests.post('https://example.com', json={'query': 'mutation { a }'}) ==> http.send
        import smtplib; smtplib.SMTP('mail.example.com').sendmail('a', 'b', 'c') ==> message.send
        import smtplib; smtplib.SMTP('localhost', 1025).send_message(1) ==>
        "#,
    );
}

#[test]
fn drivers_and_service_clients_count_when_they_change_something() {
    check(
        r#"
        import sqlite3; sqlite3.connect('app.db').cursor().execute('DELETE FROM a') ==> db.change
        import sqlite3; sqlite3.connect(':memory:').execute('DELETE FROM a') ==>
        import sqlite3; sqlite3.connect('/tmp/a.db').execute('DROP TABLE a') ==>
        import psycopg2; psycopg2.connect(host='db.example.com').cursor().execute('INSERT INTO a VALUES (1)') ==> db.change
        import psycopg2; psycopg2.connect('dbname=app').cursor().execute('INSERT INTO a VALUES (1)') ==>
        import psycopg; psycopg.connect('postgres://db.example.com/a').execute('SELECT 1').fetchall() ==>
        from sqlalchemy import *; create_engine('postgresql://localhost/a').connect().execute(text('TRUNCATE a')) ==> db.change
        import sqlalchemy as s; Base.metadata.drop_all(s.create_engine('sqlite://')) ==>
        from shop.models import User; User.objects.filter(a=1).delete() ==> db.change
        from shop.models import User; print(User.objects.count()) ==>
        import redis; redis.Redis().flushall() ==> db.change
        import redis; redis.Redis(host='cache.example.com').get('a') ==>
        import pymongo; pymongo.MongoClient()['a'].users.delete_many({}) ==> db.change
        import boto3; boto3.client('s3').delete_object(Bucket='a', Key='b') ==> cloud.change
        import boto3; boto3.resource('s3').Bucket('a').objects.all().delete() ==> cloud.change
        import boto3; boto3.client('s3').list_buckets()['Buckets'].pop().update(a=1) ==>
        import boto3; boto3.client('s3', endpoint_url='http://localhost:9000').create_bucket() ==>
        import stripe; stripe.Refund.create(charge='a') ==> service.change
        import stripe; stripe.Refund.list() ==>
        "#,
    );
}

#[test]
fn a_secret_variable_counts_only_when_its_value_is_printed() {
    check(
        r#"
        import os; print(os.environ['API_TOKEN']) ==> secret.print
        import os; key = os.getenv('STRIPE_KEY', ''); print(f'key: {key}') ==> secret.print
        import os; print(len(os.environ['API_TOKEN']), 'API_TOKEN' in os.environ) ==>
        import os; print('set' if os.environ.get('API_TOKEN') else 'unset', os.environ['PATH']) ==>
        "#,
    );
}

#[test]
fn holes_from_the_shell_keep_the_known_part() {
    check_commands(
        r#"
        python3 -c "open('db/migrations/$(unknown).sql', 'w')" ==> write db/migrations/….sql
        python3 -c "n = $(unknown); open('a', 'w')" ==> write a
        python3 -c "import json; $(unknown)" ==> code.unreadable
        python3 -c "$(unknown)" ==> code.unreadable
        "#,
    );
}
