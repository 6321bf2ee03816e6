//! What a sandbox must show a client of its own folder, which it has to be able to write.

/// What stands in for a missing settings file, so that nothing inside can make one.
pub type Placeholder = Option<&'static str>;

pub(crate) const JSON: Placeholder = Some("{}\n");
pub(crate) const TEXT: Placeholder = Some("");
pub(crate) const FOLDER: Placeholder = None;

pub struct SandboxNeeds {
    /// Settings, and whatever can declare a hook or a server. They are read-only.
    pub settings: &'static [(&'static str, Placeholder)],
    /// Like `settings`, but they count only where other settings name them.
    pub named: &'static [&'static str],
    /// Folders of scripts that the client's shells load, also in sessions outside the sandbox.
    /// The sandbox gets empty ones.
    pub fresh: &'static [&'static str],
    /// Past conversations, which hold whatever was read in them.
    pub transcripts: &'static [&'static str],
    /// What it loads from a project even if nobody has trusted that project.
    pub loaded_untrusted: &'static [&'static str],
    /// For a host that can hand each command to a program of ours: shell code that sets `$shell` to
    /// the shell that the command was written for.
    pub prefix_shell: Option<&'static str>,
}
