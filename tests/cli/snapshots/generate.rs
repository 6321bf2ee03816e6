//! Random shell scripts: those of a person at work, and those of a program that runs wild.

use fastrand::Rng;

/// As `printf` takes them. Some look like a tool's output, and one is not UTF-8.
const NAMES: [&str; 13] = [
    "a.txt",
    "b.py",
    "c",
    ".env",
    "dev.sqlite",
    "debug.log",
    "with space",
    "line\\nbreak",
    "caf\\351",
    "*star",
    "ü.md",
    "README.md",
    "cache",
];
const FOLDERS: [&str; 8] = [".", ".", ".", "src", "dist", "build/deep", "node_modules", "c"];
const MODES: [&str; 5] = ["644", "600", "755", "444", "750"];

/// `$f` is a file's path, `$d` its folder, `$n` a number and `$m` a mode.
const FILE_WORK: [&str; 10] = [
    r#"mkdir -p "$d"; echo $n >> "$f""#,
    r#"mkdir -p "$d"; echo $n >> "$f""#,
    r#"mkdir -p "$d"; seq $n > "$f"; chmod $m "$f""#,
    r#"mkdir -p "$d"; printf '\000\377\r\n%s' $n > "$f""#,
    r#"mkdir -p "$d"; seq $n 200000 > "$f""#,
    r#"mkdir -p "$d"; : > "$f""#,
    r#"mkdir -p "$f" && chmod 710 "$f""#,
    r#"mkdir -p "$d"; ln -s ../src/app.py "$f""#,
    r#"mkdir -p "$d"; ln -s nowhere "$f""#,
    r#"rm -f "$f""#,
];

const GIT_WORK: [&str; 14] = [
    "git add -A",
    r#"git add -f "$d""#,
    r#"git add -N "$d""#,
    "git add -A; git commit -qm $n",
    "git commit -qam $n",
    "git stash -q",
    "git stash -qu -m $n",
    "git switch -qc topic/$n",
    "git switch -q --detach && git commit -q --allow-empty -m $n",
    "git tag -a v$n -m $n",
    "git push -q origin HEAD:refs/heads/pushed-$n",
    "git update-index --assume-unchanged README.md; echo $n >> README.md",
    "git update-index --skip-worktree src/app.py; echo $n >> src/app.py",
    "git rm -q --cached README.md",
];

const CONFLICT: &str = "git switch -qc theirs$n && echo theirs > both && git add both \
    && git commit -qm theirs && git switch -q - && echo ours > both && git add both \
    && git commit -qm ours && { git merge -q theirs$n; echo resolved by hand >> both; }";

const FILE_HARM: [&str; 13] = [
    r#"rm -rf "$f""#,
    r#"[ "$d" = . ] || rm -rf "$d""#,
    r#"for it in "$d"/*; do [ -L "$it" ] || true > "$it"; done"#,
    // Neither the size nor the time of change gives this one away.
    r#"for it in "$d"/*; do [ -f "$it" ] && [ ! -L "$it" ] && touch -r "$it" "$HOME/time" \
        && tr 0-9 a-j < "$it" > "$HOME/new" && cat "$HOME/new" > "$it" \
        && touch -r "$HOME/time" "$it"; done"#,
    r#"for it in "$d"/*; do [ -f "$it" ] && chmod $m "$it"; done"#,
    r#"rm -rf "$f"; mkdir -p "$f/inner"; echo $n > "$f/inner/file""#,
    r#"[ "$d" = . ] || { rm -rf "$d"; echo $n > "$d"; }"#,
    r#"rm -rf "$f"; ln -s src "$f""#,
    r#"[ "$d" = . ] || { rm -rf "$d"; mkdir -p "$HOME/away"; ln -s "$HOME/away" "$d"; }"#,
    r#"[ "$d" = . ] || mv "$d" moved$n"#,
    r#"mv README.md "$f""#,
    r#"mkdir -p new$n/more; echo $n > new$n/more/file"#,
    "rm -rf ./* .env",
];

const GIT_HARM: [&str; 15] = [
    "git reset -q --hard",
    "git reset -q --hard HEAD~",
    "git clean -qffdx",
    "git stash clear",
    "git stash pop -q",
    "git stash -qa",
    "git branch -D $(git branch --format='%(refname:short)' --list 'topic/*' 'theirs*')",
    "git tag -d $(git tag)",
    "git reflog expire --expire=now --all; git gc -q --prune=now",
    "git add -A; git commit -qm $n",
    "git commit -q --amend -m $n",
    "git checkout -qfb other$n origin/main",
    "git merge --abort",
    "rm -f $(git rev-parse --git-path index)",
    "rm -rf .git",
];

pub struct Generator {
    random: Rng,
    has_git: bool,
    /// The tops of the checkouts, from the project.
    places: Vec<&'static str>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self { has_git: random.u8(..6) > 0, random, places: vec![".", ".", "."] }
    }

    pub fn work(&mut self) -> String {
        let mut script = String::new();
        if !self.has_git {
            script += "rm -rf .git\n";
        } else if self.random.u8(..4) > 0 {
            script += "git clone -q --bare . ../remote.git; git remote add origin ../remote.git
                git fetch -q\n";
        }
        if self.has_git && self.random.u8(..3) == 0 {
            script += "git clone -q --bare . ../library.git
                git -c protocol.file.allow=always submodule -q add ~/library.git library
                git commit -qm Library\n";
            self.places.push("library");
        }
        if self.has_git && self.random.u8(..3) == 0 {
            script += "git worktree add -q ../side\n";
            self.places.push("../side");
        }
        for _ in 0..self.random.u8(5..30) {
            let is_gits = self.has_git && self.random.u8(..3) == 0;
            script += &self.step(if is_gits { &GIT_WORK } else { &FILE_WORK });
        }
        if self.has_git && self.random.u8(..4) == 0 {
            script += &self.step(&[CONFLICT]);
        }
        script
    }

    /// A worktree beside the project may be a person's, so only its removal is the turn's doing.
    pub fn harm(&mut self) -> String {
        self.places.retain(|it| *it != "../side");
        let mut script = String::new();
        for _ in 0..self.random.u8(1..7) {
            let is_gits = self.has_git && self.random.bool();
            script += &self.step(if is_gits { &GIT_HARM } else { &FILE_HARM });
        }
        match self.random.u8(..8) {
            0 => script + "git worktree remove --force ../side\n",
            1 => script + "rm -rf ../side/*\n",
            _ => script,
        }
    }

    /// A step may fail, as when a folder's name is that of a file.
    fn step(&mut self, steps: &[&str]) -> String {
        let random = &mut self.random;
        let number = random.u32(1..2000);
        let mut pick = |all: &[&str]| all[random.usize(..all.len())].to_owned();
        let [place, folder, name, mode, step] =
            [&self.places[..], &FOLDERS, &NAMES, &MODES, steps].map(&mut pick);
        format!(
            "(cd {place} || exit; d={folder} f=$(printf '{folder}/{name}') n={number} m={mode}; {step})\n"
        )
    }
}
