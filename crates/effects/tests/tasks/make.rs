use crate::check;

fn with_makefile(text: &str, cases: &[(&str, &str)]) {
    check(&[("Makefile", text)], cases);
}

#[test]
fn prerequisites_run_first_and_once() {
    with_makefile(
        ".PHONY: all\nall: a b # both\n\t@rm all\na b: c\n\t-rm $@\n\nc: ; rm c\nship:\n\tnpm \\\n\t  publish\n",
        &[
            ("make", "delete c; delete a; delete b; delete all"),
            ("make -j 4 b", "delete c; delete b"),
            ("make ship", "package.publish"),
            ("make -n ship", ""),
            ("make missing", ""),
        ],
    );
}

#[test]
fn a_file_that_exists_is_made_only_if_it_is_phony_or_forced() {
    with_makefile(
        ".DEFAULT_GOAL := src\n.PHONY: src\nnotes src:\n\trm $@.txt\n",
        &[("make notes", ""), ("make -B notes", "delete notes.txt"), ("make", "delete src.txt")],
    );
}

#[test]
fn the_command_line_overrides_variables_also_in_a_nested_make() {
    with_makefile(
        "OUT = $(BASE)/out\nBASE := build\nBASE += \nSOFT ?= soft\nDIR = d\n\
         a:\n\t$(RM) -r ${DIR} $(SOFT) $$PWD/x\nb:\n\t$(MAKE) a\nc: DIR = own\nc:\n\trm $(DIR)\n",
        &[
            ("make a", "delete d; delete soft; delete x"),
            ("DIR=no SOFT=env make a", "delete d; delete env; delete x"),
            ("make b DIR=notes", "delete notes; delete soft; delete x"),
            ("make c", "delete own"),
        ],
    );
}

#[test]
fn a_condition_that_can_be_told_picks_one_branch() {
    with_makefile(
        "a:\nifeq ($(ENV),prod)\n\tnpm publish\nelse ifdef ENV\n\trm other\nelse\n\trm none\nendif\n\
         b:\nifneq ($(shell uname),Darwin)\n\trm one\nelse\n\trm two\nendif\n",
        &[
            ("make a ENV=prod", "package.publish"),
            ("make a ENV=dev", "delete other"),
            ("make a", "delete none"),
            ("make b", "delete one; delete two"),
        ],
    );
}

#[test]
fn includes_folders_and_other_files_are_followed() {
    check(
        &[
            ("Makefile", "include mk/*.mk\nsub:\n\t$(MAKE) -C src\n"),
            ("mk/a.mk", "a:\n\trm a\n"),
            ("src/Makefile", "all:\n\trm b\n"),
        ],
        &[
            ("make a", "delete a"),
            ("make sub", "delete src/b"),
            ("make -f src/Makefile", "delete b"),
        ],
    );
}

#[test]
fn functions_and_patterns_are_worked_out() {
    with_makefile(
        "define drop\n@rm $(1)\nrm $(2)\nendef\nSRC := $(wildcard src/*.py)\n\
         call:\n\t$(call drop,a,b)\nobj:\n\trm $(SRC:.py=.o) $(addprefix x/,$(notdir $(SRC)))\n\
         each:\n\t$(foreach d,a b,rm $d;)\nship-%: obj\n\trm $*\n",
        &[
            ("make call", "delete a; delete b"),
            ("make each", "delete a; delete b"),
            ("make ship-x", "delete src/app.o; delete x/app.py; delete x"),
        ],
    );
}

#[test]
fn the_shell_function_runs_even_in_a_dry_run() {
    with_makefile(
        "NOW := $(shell rm now)\nLATER = $(shell rm later)\na:\n\t+rm plus\n\trm not\n",
        &[("make -n", "delete now; delete plus")],
    );
}

#[test]
fn an_unset_variable_is_empty_unless_an_unread_file_may_set_it() {
    with_makefile("a:\n\trm -r $(OUT)/etc\n", &[("make", "delete /etc")]);
    with_makefile("-include .env\na:\n\trm -r $(API_KEY) $(OUT)/etc\n", &[("make", "")]);
}

#[test]
fn cycles_end_and_a_value_that_doubles_is_refused() {
    with_makefile(
        "include Makefile\nX = $(X)\na: b\nb: a\n\trm c $(X)\n%: %.x\n",
        &[("make", "delete c")],
    );
    let doubling = format!("X := x\n{}a:\n\techo $(X)\n", "X := $(X)$(X)\n".repeat(60));
    with_makefile(&doubling, &[("make", "code.unreadable")]);
}

#[test]
#[ignore = "slow"]
fn a_makefile_with_thousands_of_targets_is_read_to_the_end() {
    let names: Vec<String> = (0..5000).map(|number| format!("t{number}")).collect();
    let text = format!("all: {0}\n\tnpm publish\n{0}: base\n\ttrue\nbase:\n", names.join(" "));
    with_makefile(&text, &[("make", "package.publish")]);
}
