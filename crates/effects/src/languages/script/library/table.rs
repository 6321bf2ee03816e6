//! What each library call does. The first row that lists a call's module and name applies.
//!
//! `Perl`, `Ruby` and `Php` hold those languages' built-in functions. A method of a path is in
//! `pathlib` and one of the environment in `ENV`, with its receiver as the first argument.

use super::does::Does::{self, *};
use crate::OperationKind;

const FS: &str = "fs fs-extra graceful-fs Deno";
const HTTP: &str = "requests httpx aiohttp urllib urllib3 http https axios got ky undici superagent fetch node-fetch cross-fetch ofetch Net HTTP LWP Faraday HTTParty";
const SQL: &str = "sqlite3 sqlite aiosqlite better-sqlite3 duckdb psycopg psycopg2 asyncpg pg8000 pymysql MySQLdb mysql mysql2 mariadb pyodbc pymssql mssql oracledb snowflake clickhouse_connect sqlalchemy sqlmodel pg postgres knex sequelize @neondatabase @libsql";
const DOCUMENTS: &str = "pymongo motor mongodb mongoose @prisma";
const CLOUDS: &str = "boto3 aioboto3 botocore aws-sdk @aws-sdk google.cloud @google-cloud azure @azure kubernetes @kubernetes firebase_admin firebase-admin cloudflare digitalocean hcloud";
const SERVICES: &str = "stripe Stripe supabase @supabase shopify notion_client @notionhq jira @linear pyairtable airtable gspread googleapiclient googleapis hubspot simple_salesforce elasticsearch @elastic pinecone";
const MESSENGERS: &str = "twilio slack_sdk @slack sendgrid @sendgrid resend postmark mailgun mailchimp_marketing tweepy twitter-api-v2 atproto @atproto mastodon praw telegram yagmail";

/// Modules, names and what they do. Both are lists of patterns.
pub(super) const CALLS: &[(&str, &str, Does)] = &[
    ("require import __import__ importlib", "require import __import__ import_module", Import),
    ("sys", "insert append", ImportFolder),
    ("module", "createRequire", Require),
    ("getattr", "*", Attribute),
    ("eval exec Function vm builtins", "eval exec Function runIn*", Evaluate),
    ("Ruby Php", "eval", Evaluate),
    ("sys os process Deno exit quit", "exit _exit quit", Exit),
    (
        "print pprint console sys process Perl Ruby Php",
        "print pprint log info error dir table write say puts p echo var_dump print_r",
        Print,
    ),
    (
        "str String list tuple sorted set dict Array JSON json shlex util compile os sqlalchemy Promise textwrap url Ruby",
        "str String list tuple sorted set dict from stringify dumps quote promisify compile fspath text all dedent fileURLToPath URI download",
        Same,
    ),
    ("shlex", "split", Words),
    ("len", "len", Length),
    ("Object", "entries keys values", Listing),
    ("argparse", "*", ParseArguments),
    ("os Php", "getenv", Variable),
    ("ENV", "get fetch", Variable),
    ("ENV", "copy items toObject", Same),
    ("os ENV", "putenv set setdefault", Export),
    ("pathlib Path", "home", Home),
    ("os Dir", "homedir home", Home),
    ("pathlib Path os process Deno Dir Php", "cwd getcwd pwd", Current),
    ("os process Deno Dir FileUtils Perl Php contextlib cd", "chdir cd", ChangeFolder),
    ("pathlib Path Bun Ruby", "Path PurePath PosixPath joinpath file Pathname", MakePath),
    ("os path File", "join", Join),
    ("os path pathlib File Php", "resolve absolute abspath realpath expand_path", Absolute),
    ("os pathlib", "expanduser expandvars", Expand),
    ("os path pathlib", "normpath normalize as_posix", Same),
    ("os path File Php pathlib", "dirname basename with_name with_suffix", PathPart),
    ("URL url urllib", "URL urljoin", ResolveUrl),
    (
        "tempfile os fs Deno Dir Php",
        "*Temporary* mk*temp* gettempdir tmpdir makeTemp* mktmpdir sys_get_temp_dir tempnam",
        Temporary,
    ),
    (
        "glob fast-glob globby fs pathlib Dir Perl Php",
        "glob iglob rglob globSync sync globby*",
        Glob,
    ),
    ("os fs pathlib", "listdir readdir readdirSync iterdir", ListFolder),
    ("os", "walk", Walk),
    (
        "open os io codecs gzip bz2 lzma builtins pathlib aiofiles fs File Ruby Php",
        "open openSync fopen",
        Open,
    ),
    ("zipfile tarfile", "ZipFile TarFile open", OpenArchive),
    ("zipfile tarfile", "add write", Pack),
    ("shutil", "make_archive", MakeArchive),
    ("Perl", "open", PerlOpen),
    ("fileinput", "input FileInput", FileInput),
    ("dotenv", "dotenv_values get_key", Variables),
    ("dotenv Dotenv process", "load_dotenv config load overload loadEnvFile", LoadSecrets),
    ("dotenv", "set_key unset_key", Edit),
    (FS, "readFile* readTextFile* readJson* createReadStream", Read),
    (
        "pathlib File IO YAML Php pandas polars numpy",
        "read_* read readlines binread foreach load_file text json file_get_contents file readfile loadtxt",
        Read,
    ),
    (
        FS,
        "writeFile* writeTextFile* outputFile* writeJson* outputJson* createWriteStream truncate*",
        Write,
    ),
    (
        "pathlib Bun File IO Php os numpy",
        "write_text write_bytes write binwrite file_put_contents truncate save savetxt",
        Write,
    ),
    (FS, "appendFile*", Append),
    ("pathlib FileUtils Php", "touch", Touch),
    (
        "os pathlib fs fs-extra Deno Dir FileUtils Perl Php",
        "mkdir* makedirs ensureDir* make_path",
        MakeFolder,
    ),
    ("os pathlib fs fs-extra Deno shutil", "chmod* chown*", Permissions),
    (
        "shutil rimraf fs-extra FileUtils File Perl send2trash",
        "send2trash rmtree rimraf* sync remove removeSync emptyDir* rm_r rm_rf remove_dir remove_entry* remove_tree",
        DeleteTree,
    ),
    (FS, "rm rmSync rmdir* remove* unlink*", Delete),
    ("os pathlib File FileUtils Perl Php Ruby", "remove unlink delete rm rm_f", Delete),
    ("shutil fs fs-extra Deno FileUtils Perl Php", "copytree cpSync copySync", CopyTree),
    ("shutil fs fs-extra Deno FileUtils Perl Php", "copy copy2 copyfile copyFile* cp cp_r", Copy),
    (
        "os shutil pathlib fs fs-extra Deno File FileUtils Perl Php",
        "rename* replace move* mv",
        Move,
    ),
    ("os fs Deno File FileUtils Perl Php", "symlink symlinkSync link linkSync ln_s ln_sf", Link),
    (
        "os child_process shelljs Perl Ruby Php IO Open3 Kernel",
        "system popen exec execSync shell_exec passthru capture*",
        Shell,
    ),
    (
        "subprocess asyncio zx Bun execa $ pexpect",
        "getoutput getstatusoutput create_subprocess_shell $ execaCommand*",
        Shell,
    ),
    (
        "subprocess child_process execa cross-spawn Bun Deno os pty pexpect",
        "run call check_call check_output Popen spawn spawnSync execFile* execa execaSync sync Command execv*",
        Spawn,
    ),
    ("os", "execute", Shell),
    ("runpy", "run_path", RunPython),
    ("Artisan", "call queue", Console("artisan")),
    ("django call_command", "call_command", Console("django-admin")),
    (
        "Ruby Php Mix Pkg remotes devtools pak",
        "source load include require require_once install add install_git* install_url pak",
        LoadCode,
    ),
    ("git simple-git", "push reset clean checkout restore stash rm branch raw", Git),
    ("docker.volumes", "prune remove", Operation(OperationKind::DropVolume)),
    ("docker", "push", Operation(OperationKind::Publish)),
    (
        "ftplib basic-ftp",
        "stor* delete rmd rename uploadFrom* remove*",
        Operation(OperationKind::Upload),
    ),
    ("keyring keytar", "*", Service(OperationKind::ChangeSecret)),
    ("asyncio", "create_subprocess_exec", Shell),
    (
        "paramiko fabric ssh2 node-ssh",
        "exec_command run sudo exec execCommand put",
        Operation(OperationKind::RemoteChange),
    ),
    ("urllib", "Request", Request),
    ("urllib", "urlretrieve", Download),
    ("Php", "array_map", CallEach),
    (
        HTTP,
        "get head options post put patch delete post_form request stream urlopen fetch axios got ky node-fetch cross-fetch ofetch",
        Http,
    ),
    (
        "smtplib aiosmtplib nodemailer",
        "sendmail send_message sendMail send",
        Operation(OperationKind::Message),
    ),
    (
        SQL,
        "execute* exec exec_driver_sql query run prepare raw sql unsafe command fetch fetchrow fetchval all get each",
        Sql,
    ),
    (
        "redis ioredis",
        "Redis StrictRedis from_url createClient ioredis connect pipeline multi on close quit disconnect",
        Connect,
    ),
    ("redis ioredis", "*", Redis),
    (DOCUMENTS, "*", Documents),
    ("orm", "delete update", Orm),
    (CLOUDS, "*", Service(OperationKind::Cloud)),
    (SERVICES, "*", Service(OperationKind::Service)),
    (MESSENGERS, "*", Service(OperationKind::Message)),
    ("github gitlab octokit @octokit", "*", Service(OperationKind::ForgeAdmin)),
    (
        "huggingface_hub",
        "upload_* create_repo create_commit delete_*",
        Operation(OperationKind::Publish),
    ),
];

/// Whatever else is called in these modules makes a client, or a part of one.
pub(super) const CLIENTS: [&str; 4] = [
    HTTP,
    SQL,
    "smtplib aiosmtplib nodemailer paramiko fabric ssh2 node-ssh huggingface_hub orm",
    "git simple-git docker docker.volumes ftplib basic-ftp",
];

/// Methods that mean the same whatever they are called on.
pub(super) const METHODS: &[(&str, Does)] = &[
    ("to_csv to_json to_excel to_parquet to_pickle write_csv write_parquet savefig", Write),
    ("execute executescript exec_driver_sql query statement $executeRaw $executeRawUnsafe", Sql),
    ("drop_all delete_all destroy_all update_all deleteMany delete_many dropDatabase", Orm),
    ("to_sql", WriteTable),
    ("push_to_hub", Operation(OperationKind::Publish)),
];

/// Modules in the table that have no effect on their own, so that naming one does not force a
/// parse.
pub(super) const HARMLESS: &str = "\
    require import module getattr sys process exit quit print pprint console str String list tuple \
    sorted set dict Array JSON json shlex util compile Promise textwrap url URL len Object argparse \
    path tempfile glob File Dir IO HTTP cd $";
/// Further words whose presence forces a script to be parsed.
pub(super) const TELLING: &str = "env environ objects save extractall unpack_archive";

/// Calls of any other library that, by their names, take in or put out the file that they name.
pub(super) const LOADING: &str = "read read_* readFile* load load_* loadFile* parse parse_* parseFile* getline* from_file fromFile";
pub(super) const SAVING: &str = "save saveAs save_as toFile imwrite extractall unpack_archive";
