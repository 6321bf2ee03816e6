//! Files that git stores through a filter, which the hook may not run.

use super::{sh, world_after};

/// Writes the pointer that Git LFS writes, by its specification, and counts its runs.
const POINTER_FILTER: &str = r#"cat > ../clean <<'END'
echo >> ~/runs; cat > ~/input
echo version https://git-lfs.github.com/spec/v1
echo oid sha256:$(sha256sum < ~/input | cut -c-64)
echo size $(wc -c < ~/input)
END
git config filter.lfs.clean 'sh ~/clean'; echo '*.bin filter=lfs' > .gitattributes
echo weights > a.bin; git add -A; git commit -qm large"#;

#[test]
fn a_large_file_is_compared_with_its_pointer() {
    let world = world_after(&format!("{POINTER_FILTER}; touch -t 200101010000 a.bin"));
    let runs = world.read("../runs");
    world.bash("git reset --hard").passes();
    world.bash("rm a.bin").passes();
    world.write("a.bin", "WEIGHTS\n");
    world.bash("git reset --hard").asks("a.bin");
    assert_eq!(world.read("../runs"), runs);
}

#[test]
fn a_file_with_any_other_filter_is_clean_while_it_is_as_git_last_saw_it() {
    // Git distrusts a file's time within the second in which the index was written.
    let world = world_after(
        "git config filter.upper.clean 'tr a-z A-Z'; echo '*.txt filter=upper' > .gitattributes
        echo words > a.txt; touch -d 2020-01-01T00:00:00.1 a.txt; git add -A; git commit -qm words
        touch -d 2020-01-01T00:00:00.2 .git/index",
    );
    world.bash("git checkout .").passes();
    sh(&world, "echo other > a.txt");
    world.bash("git checkout .").asks("a.txt");
}
