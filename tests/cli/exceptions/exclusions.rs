use super::{cloned, exception, expect};

#[test]
fn an_excluded_branch_still_asks_wherever_its_pattern_stands() {
    for list in ["['*', '!main']", "['!main', '*']", "['*', '! refs/heads/main']"] {
        let world = cloned(&exception("git.push", &format!("branch = {list}")));
        expect(&world, "", "git push origin chore/x\ngit push origin main:topic");
        expect(
            &world,
            "git.push",
            "git push
            git push origin main
            git push origin topic:Main
            git push origin HEAD:refs/heads/main
            git push origin topic main
            git push origin \"$BRANCH\"
            git push --all origin
            git push --tags origin
            git tag -a v9 -m Nine && git push origin v9
            git push origin tags/v1
            git -c push.followTags=true push origin topic",
        );
    }
}

#[test]
fn an_exclusion_that_cannot_be_read_excludes_everything_and_fails_the_lint() {
    for pattern in ["!{main,master}", "!origin/main", "!^main$", "!main master"] {
        let world = cloned(&exception("git.push", &format!("branch = ['*', '{pattern}']")));
        expect(&world, "git.push", "git push origin main\ngit push origin topic");
        let lint = world.vetogate(&["policy", "lint"]);
        assert!(lint.code != 0 && lint.stdout.contains(pattern), "{lint:?}");
    }
}

#[test]
fn an_exclusion_with_nothing_to_exclude_from_opens_nothing_and_fails_the_lint() {
    for policy in [
        exception("git.push", "branch = '!main'"),
        "[tools]\nBash = { safe = ['!main'] }".to_owned(),
        "[fanout]\nexpensive = ['large', '!main']".to_owned(),
    ] {
        let world = cloned(&policy);
        expect(&world, "git.push", "git push origin topic");
        let lint = world.vetogate(&["policy", "lint"]);
        assert!(lint.code != 0 && lint.stdout.contains("`!main` takes nothing out"), "{lint:?}");
    }
}

#[test]
fn hosts_targets_and_commands_are_excluded_alike() {
    let policy = exception("http.send", "host = ['*.example.com', '!pay.example.com']")
        + &exception("db.change", "target = ['app_*', '!app_prod']")
        + &exception("package.publish", "command = ['npm publish', '!npm publish --tag latest']");
    let world = cloned(&policy);
    expect(&world, "", "curl -d a https://a.example.com\ndropdb app_dev\nnpm publish --tag next");
    expect(
        &world,
        "http.send",
        "curl -d a https://PAY.example.com\ncurl -d a https://$H.example.com",
    );
    expect(&world, "db.change", "dropdb app_prod\ndropdb app_$STAGE");
    expect(&world, "package.publish", "npm publish --access public --tag latest");
}

#[test]
fn a_rule_and_a_safe_list_exclude_only_what_is_certain_to_be_harmless() {
    let world = cloned(
        "[[rule]]\nid = 'mine'\nverdict = 'ask'\nwhy = 'No.'\nhost = ['*', '!docs.example.com']\n\
         [[rule]]\nid = 'trade'\nverdict = 'ask'\nwhy = 'No.'\ncommand = ['broker', '!broker quote']",
    );
    expect(&world, "", "curl https://docs.example.com\nbroker quote A");
    expect(&world, "mine", "curl https://a.example.com\ncurl https://$H.example.com");
    expect(&world, "trade", "broker order A\nbroker $VERB A");

    let world = cloned("[tools]\nBash = { safe = ['make', '!make install'] }");
    expect(&world, "", "make test");
    expect(&world, "tools.Bash.unlisted", "make install\nmake $GOAL\nls");
}
