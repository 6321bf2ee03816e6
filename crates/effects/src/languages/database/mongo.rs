//! MongoDB's shell and drivers, by the methods that they call.

use super::{DatabaseTarget, Impact};
use crate::analysis::Analysis;
use crate::languages::tokens::{CodeToken, Lexicon};
use crate::verbs::fits_any;

const DESTROYING: &str = "\
    drop dropdatabase dropcollection dropuser dropallusers droprole delete deleteone deletemany \
    remove update updateone updatemany replaceone findoneand* findbyidand* findandmodify \
    bulkwrite initialize*bulkop converttocapped $out $merge";
const CHANGING: &str = "\
    insert* save create* drop* rename* ensureindex reindex hideindex unhideindex update* grant* \
    revoke* changeuserpassword shutdown* killop fsync* setparameter setprofilinglevel collmod \
    compact stepdown reconfig initiate addarb addshard* shardcollection enablesharding \
    movechunk freeze mapreduce";

/// What a method, command or pipeline stage does. Drivers spell them in snake case.
pub(crate) fn impact_of(name: &str) -> Impact {
    let name = name.replace('_', "").to_lowercase();
    match name {
        _ if fits_any(DESTROYING, &name) => Impact::Destroys,
        _ if fits_any(CHANGING, &name) => Impact::Changes,
        _ => Impact::Reads,
    }
}

impl Analysis<'_> {
    pub(crate) fn mongo(&mut self, text: &str, database: &DatabaseTarget) {
        use CodeToken::{Mark, Name, Text};
        let lexicon = Lexicon { comments: &["//"], has_patterns: true, ..Lexicon::default() };
        let mut tokens = lexicon.tokens(text);
        tokens.retain(|token| *token != Mark('\n'));
        let mut rest = tokens.as_slice();
        while let [_, later @ ..] = rest {
            let name = match rest {
                [Name("runCommand" | "adminCommand"), Mark('('), Mark('{'), Name(name), ..]
                | [Mark('.'), Name(name), Mark('('), ..]
                | [Name(name @ ("$out" | "$merge")), Mark(':'), ..] => *name,
                [Name("runCommand" | "adminCommand"), Mark('('), Mark('{'), Text(name), ..]
                | [Name("runCommand" | "adminCommand"), Mark('('), Text(name), ..]
                | [Mark('['), Text(name), Mark(']'), Mark('('), ..] => name,
                [Text(name), Mark(':'), ..] if name.starts_with('$') => name,
                [Name("load"), Mark('('), ..] | [Name("rs"), Mark('.'), Name("add"), ..] => {
                    self.use_database(database, Impact::Changes, "a call that is not only a read");
                    ""
                }
                _ => "",
            };
            if !name.is_empty() {
                self.use_database(database, impact_of(name), &format!("`{name}`"));
            }
            rest = later;
        }
    }
}
