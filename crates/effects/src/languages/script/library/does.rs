//! The kinds of thing that a library call can do.

use crate::OperationKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Does {
    Import,
    /// Adds a folder to those that modules are looked for in.
    ImportFolder,
    /// Gives a `require` function.
    Require,
    Attribute,
    Evaluate,
    Exit,
    Print,
    /// Gives its first argument, or as good as that.
    Same,
    Words,
    Length,
    Listing,
    ParseArguments,
    Variable,
    Export,

    Home,
    Current,
    ChangeFolder,
    MakePath,
    Join,
    Absolute,
    Expand,
    PathPart,
    ResolveUrl,
    Temporary,
    Glob,
    ListFolder,
    Walk,

    Open,
    OpenArchive,
    /// Adds a file or a tree to an open archive.
    Pack,
    MakeArchive,
    PerlOpen,
    FileInput,
    /// Gives the values in a file of variables.
    Variables,
    /// Puts such a file into the environment.
    LoadSecrets,
    Read,
    Write,
    Append,
    Edit,
    Touch,
    MakeFolder,
    Permissions,
    Delete,
    DeleteTree,
    Copy,
    CopyTree,
    Move,
    Link,

    Shell,
    Spawn,
    RunPython,
    /// Runs a command of the framework whose program this is.
    Console(&'static str),
    /// Runs or installs the code that its arguments name.
    LoadCode,
    /// The git command of that name.
    Git,
    /// Describes a request, for `urlopen` to send.
    Request,
    Download,
    /// Calls the function that its first argument names, with each item of its second.
    CallEach,
    Http,
    Connect,
    Sql,
    Redis,
    Documents,
    Orm,
    /// Stores a data frame as a table.
    WriteTable,
    /// Performs this operation, unless its client is connected to this machine.
    Operation(OperationKind),
    /// The same, if its name has a verb that changes something.
    Service(OperationKind),
}
