use super::{cloned, exception, expect};

const READS: &str = r#"ssh web uptime
    ssh -p 2222 deploy@web "systemctl status app --no-pager | head -20"
    ssh web 'sudo journalctl -u app -n 50 2>&1 | grep -i error; df -h'
    ssh web "cd /srv/app && docker compose -f live.yml ps && docker logs --tail 20 api"
    ssh web 'docker exec db psql -c "SELECT count(*) FROM users"'
    ssh web 'for f in /var/log/*.log; do tail -1 "$f"; done'
    ssh web 'curl -s localhost:3000/health' > /tmp/health.json
    ssh web 'git -C /srv/app log -3; zpool status'
    ssh -F ~/.ssh/config web 'ip -4 addr show; date +%s; sed -n 1,5p a | awk "{print NF}"'
    ssh web 'sudo nginx -t; timedatectl; sudo iptables -L'
    ssh web 'pct config 200; qm config 100'
    echo uptime | ssh web"#;

const CHANGES: &str = r#"ssh web "rm -rf /"
    ssh web rm -rf /srv
    ssh web ls ';' rm a
    ssh web "tail -5 x.log; rm -rf /srv"
    ssh web 'echo $(rm a)'
    ssh web "echo a > /etc/motd"
    ssh web 'sed -i s/a/b/ *.conf'
    ssh web "find /not/on/this/machine -name '*.log' -delete"
    ssh web 'ls | xargs rm'
    ssh web '[ -f /not/on/this/machine ] && rm a'
    ssh web sudo systemctl restart app
    ssh web journalctl --vacuum-time=1d
    ssh web docker restart logs
    ssh web 'docker exec api rm -r /data'
    ssh web docker compose up -d
    ssh web docker compose -f ps down
    ssh web docker compose exec api ./migrate
    ssh web 'cd /srv/app && git pull'
    ssh web 'curl -X POST localhost:3000/reset'
    ssh web "psql -c 'INSERT INTO users VALUES (1)'"
    ssh web redis-cli set a b
    ssh web ./deploy.sh status
    ssh web bash deploy.sh
    ssh web make status
    ssh web pct set 200 --memory 512
    ssh web npm config set a b
    ssh web backup.sh logs
    ssh web go get example.com/x
    ssh web awk -f cleanup.awk
    ssh web sudo ip a d 10.0.0.1/24 dev eth0
    ssh web sudo sysctl -p
    ssh web LD_PRELOAD=/tmp/a.so ls
    ssh web useradd -N bob
    ssh -F /tmp/settings web uptime
    ssh web '. ./setup.sh'
    ssh web python3 -c 1
    ssh web "$COMMAND"
    ssh web 'if ('
    echo 'rm a' | ssh web
    generate | ssh web sh
    ssh web < wipe.sh
    ssh web bash -s < wipe.sh
    ssh -fNL 5432:db:5432 web
    ssh web sudo iptables -L -Z
    ssh web sudo nginx
    ssh -N -R 80:localhost:3000 web
    ssh -o ProxyCommand=./relay web uptime
    ssh -oHostName=other.example.net web uptime"#;

#[test]
fn an_exception_for_a_host_lifts_the_reads_and_no_change() {
    let world = cloned(&exception("remote.run", "host = 'web'"));
    world.write("wipe.sh", "echo > data.db\n");
    expect(&world, "", READS);
    expect(&world, "remote.change", CHANGES);
    expect(&world, "remote.run", "ssh db uptime\nssh web ssh db uptime");
    expect(&world, "db.change", r#"ssh web "psql -c 'DROP DATABASE app'""#);
    expect(&world, "secret.read", "scp web:/srv/app/.env /tmp/e\nrsync web:.ssh/id_ed25519 /tmp/k");
    expect(&world, "db.change", "ssh web mysql -N -e \"'drop database app'\"");
    expect(&world, "secret.read", "ssh web cat /srv/app/.env\nssh web 'cd app; tail .env'");
}

#[test]
fn without_an_exception_a_read_asks_and_the_stop_says_what_happens_there() {
    let world = cloned("");
    expect(&world, "remote.run", READS);
    world.bash("ssh web uptime").asks("it only reads");
    world.bash("ssh web 'tail x.log; rm -rf /srv/data'").asks("it removes /srv/data");
    world.bash("ssh web systemctl stop app").asks("it runs `systemctl stop app`");
}

#[test]
fn a_pattern_for_one_command_covers_no_other_behind_it() {
    let world = cloned(&exception("remote.run", r#"command = 'ssh * "tail *"'"#));
    expect(&world, "", r#"ssh web "tail -5 x.log""#);
    expect(&world, "remote.change", r#"ssh web "tail -5 x.log; rm -rf /srv""#);
}

#[test]
fn an_exception_for_changes_covers_reads_and_no_database_there() {
    let policy =
        exception("remote.change", "host = 'lab'") + &exception("db.change", "target = 'dev'");
    let world = cloned(&policy);
    expect(&world, "", "ssh lab uptime\nssh lab 'systemctl restart app'");
    expect(&world, "db.change", "ssh lab dropdb app");
    expect(&world, "remote.change", "ssh web dropdb dev");
}

#[test]
fn an_exception_can_name_or_exclude_one_command_there() {
    let world = cloned(
        &(exception("remote.change", "host = 'web'\ncommand = 'systemctl restart app'")
            + &exception("remote.change", "host = 'lab'\ncommand = ['*', '!rm', '!reboot']")),
    );
    expect(&world, "", "ssh web 'sudo systemctl restart app && uptime'\nssh lab 'make; touch a'");
    expect(
        &world,
        "remote.change",
        "ssh web systemctl restart app '; rm -rf /srv'
        ssh web systemctl stop app
        ssh lab 'make; rm -rf /srv'
        ssh lab sudo reboot",
    );
}

#[test]
fn a_cluster_and_a_platform_are_read_in_the_same_way() {
    let world = cloned(&exception("remote.run", "target = 'staging'"));
    expect(&world, "", "kubectl --context staging exec api -- ls /\nheroku run -a staging ls");
    expect(
        &world,
        "remote.change",
        "kubectl --context staging exec api -- sh -c 'rm -r /data'
        kubectl --context staging debug api
        heroku run -a staging ls ';' rm a
        fly ssh console -a staging",
    );
}

const SHOWING_SECRETS: &str = r#"ssh web systemctl show app -p Environment
    ssh web systemctl show --property=MainPID,Environment app
    ssh web sudo systemctl show app
    ssh web systemctl --user show-environment
    ssh web systemctl cat app
    ssh web cat /etc/systemd/system/app.service.d/override.conf
    ssh web docker inspect api
    ssh web "docker container inspect -f '{{json .Config}}' api"
    ssh web "docker inspect --format='{{range .Config.Env}}{{.}}{{end}}' api"
    ssh web "docker inspect -f '{{json .}}' api"
    ssh web docker inspect -f json api
    ssh web docker compose config
    ssh web docker exec api env
    ssh web pm2 jlist
    ssh web ps auxeww
    ssh web redis-cli CONFIG GET requirepass
    ssh web cat /srv/app/config/database.yml
    ssh web 'cd /srv/app && head config/*.yml'
    ssh web docker exec blog cat wp-config.php
    ssh web grep -r PASSWORD /srv/app
    ssh web "grep -rniE 'port|api[_-]?key' /srv/app"
    ssh web 'cd /srv/app; rg STRIPE_KEY'
    ssh web grep -r . /srv/app/config
    ssh web grep secret /var/log/a.log /etc/app.ini
    ssh web 'find /srv -type f | xargs grep -i token'
    kubectl exec api -- cat config/database.yml"#;

const SHOWING_NONE: &str = r#"ssh web systemctl status app
    ssh web systemctl show app -p ActiveState,EnvironmentFiles
    ssh web systemctl show -P MainPID app
    ssh web systemctl cat backup.timer
    ssh web 'docker ps; docker logs api 2>&1 | grep -i token'
    ssh web "docker inspect -f '{{.State.Status}}' api"
    ssh web "docker inspect api --format '{{.Config.Image}} {{range .Mounts}}{{.}}{{end}}'"
    ssh web docker network inspect bridge
    ssh web docker compose -f compose.yml logs
    ssh web cat /srv/app/compose.yml
    ssh web 'ps -ef; ps aux'
    ssh web "grep 'Failed password' /var/log/auth.log"
    ssh web 'grep -i token app.log*; tail /var/log/nginx/*'
    ssh web grep PasswordAuthentication /etc/ssh/sshd_config
    ssh web "grep -rE 'proxy_pass|server_tokens' /etc/nginx"
    ssh web grep -rl PASSWORD /srv/app
    ssh web 'ls -l config/database.yml; cat config/database.yml.example /etc/nginx/nginx.conf'
    docker inspect api
    systemctl cat app"#;

#[test]
fn an_exception_for_a_host_lifts_no_read_that_is_likely_to_show_secrets() {
    let world = cloned(&exception("remote.run", "host = 'web'"));
    expect(&world, "secret.print", SHOWING_SECRETS);
    expect(&world, "", SHOWING_NONE);
}

#[test]
fn a_stop_names_the_other_hosts_home_by_its_tilde() {
    let world = cloned("");
    for (command, words) in [
        ("cat ~/.pgpass", "secrets in ~/.pgpass"),
        ("cd /srv && cat $HOME/.ssh/id_rsa", "secrets in ~/.ssh/id_rsa"),
        ("cd; cat .pgpass", "secrets in ~/.pgpass"),
        ("cd ~/app && cat config/database.yml", "reads ~/app/config/database.yml"),
        ("rm -r ~/data", "removes ~/data"),
        ("backup ~/data", "runs `backup ~/data`"),
    ] {
        world.bash(&format!("ssh web '{command}'")).asks(words);
    }
}
