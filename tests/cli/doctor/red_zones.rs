//! Red zones that fit the project: what `init` writes, and what `doctor` misses.

use vetogate_hosts::Host;

use crate::support::World;

const MIGRATION: &str = "db/migrate/20240101120000_create_users.rb";

fn add_rails(world: &World) {
    for file in [MIGRATION, "db/schema.rb", "app/models/user.rb"] {
        world.write(file, "# Ruby\n");
    }
}

#[test]
fn init_guards_what_it_finds_beside_the_defaults_and_says_so() {
    let world = World::new();
    add_rails(&world);
    let said = world.vetogate(&["init", "--yes", "--host", "claude"]).succeeded().stdout;
    assert!(said.contains("db/migrate/**") && said.contains("db/schema.rb"), "{said}");
    for file in [MIGRATION, "db/migrate/2_new.rb", "db/schema.rb", "later/billing/a.rb"] {
        world.bash(&format!("echo x >> {file}")).asks("red zone");
    }
    world.bash("echo x >> app/models/user.rb").passes();
    world.doctor().succeeded().has_check("ok", "db/migrate/**");
}

#[test]
fn doctor_and_a_second_init_give_the_line_that_guards_what_came_later() {
    let world = World::initialised(Host::Claude, &[]);
    let policy = world.read("vetogate.toml");
    add_rails(&world);
    world.doctor().succeeded().has_check("advice", "No red zone guards");
    let said = world.vetogate(&["init", "--yes", "--host", "claude"]).succeeded().stdout;
    assert_eq!(world.read("vetogate.toml"), policy);

    let line = said.split('`').find(|it| it.starts_with("red = ")).unwrap();
    assert!(world.vetogate(&["doctor"]).stdout.contains(line));
    world.write("vetogate.toml", &format!("version = 1\n[zones]\n{line}\n"));
    world.accept(&world.project);
    world.bash(&format!("echo x >> {MIGRATION}")).asks("red zone");
    world.bash("echo x >> db/migrations/0001_init.sql").asks("red zone");
    assert!(!world.doctor().stdout.contains("No red zone guards"));
}

#[test]
fn doctor_is_content_with_another_guard_or_with_an_exclusion() {
    let world = World::under_policy(
        "version = 1\n[zones]\nauthority = ['db/schema.rb']\nred = ['**/migrations/**', '!/db/migrate/**']\n",
    );
    add_rails(&world);
    let report = world.doctor().succeeded().stdout;
    assert!(!report.contains("No red zone guards") && !report.contains("db/migrate/"), "{report}");
}

#[test]
fn init_leaves_the_tests_and_templates_of_payment_code_out() {
    let world = World::new();
    let guarded = ["shop/billing/charge.py", "shop/billing/api/latest.py", "web/payouts/send.ts"];
    let spared = [
        "shop/billing/tests/unit/a.py",
        "shop/billing/templates/a.html",
        "web/payouts/send.test.ts",
    ];
    for file in guarded.iter().chain(&spared) {
        world.write(file, "code\n");
    }
    world.vetogate(&["init", "--yes", "--host", "claude"]).succeeded();
    for file in guarded {
        world.bash(&format!("echo x >> {file}")).asks("red zone");
    }
    for file in spared {
        world.bash(&format!("echo x >> {file}")).passes();
    }
    world.doctor().succeeded().has_check("ok", "shop/billing/**");
}
