use vetogate_effects::{MemoryFacts, ToolInput};

/// Each input is a server, a tool and its arguments.
fn check(table: &str) {
    crate::check(table, |call| {
        let mut parts = call.splitn(3, ' ').map(str::to_owned);
        let (server, name) = (parts.next().unwrap(), parts.next().unwrap());
        let arguments = serde_json::from_str(&parts.next().unwrap_or("{}".into())).unwrap();
        MemoryFacts::example().outline_of(ToolInput::Mcp { server, name, arguments })
    });
}

#[test]
fn only_a_name_that_plainly_reads_passes() {
    check(
        r#"
        linear list_issues ==>
        kubernetes pods_list ==>
        jira getJiraIssue ==>
        github get_commit ==>
        github list_workflow_runs ==>
        github pull_request_read {"method": "get_diff"} ==>
        notion API-post-search ==>
        kubernetes pods_delete ==> mcp.change
        shop get_or_create_customer ==> mcp.change
        shop search_and_replace ==> mcp.change
        shop deleteList ==> mcp.change
        mongodb collection-schema ==>
        mongodb aggregate {"pipeline": [{"$match": {}}]} ==>
        mongodb aggregate {"pipeline": [{"$out": "a"}]} ==> mcp.change
        shop frobnicate_schema ==> mcp.change
        shop frobnicate ==> mcp.change
        shop status {"action": "restart"} ==> mcp.change
        github merge_pull_request ==> forge.merge
        github create_pull_request ==> forge.open-pr
        slack slack_post_message ==> message.send
        vault read_secret ==> secret.print
        "#,
    );
}

#[test]
fn harmless_local_acts_pass() {
    check(
        r#"
        playwright browser_navigate {"url": "http://localhost:3000"} ==> fetch localhost
        playwright browser_take_screenshot ==>
        playwright browser_click ==> mcp.change
        sequential-thinking sequentialthinking ==>
        memory create_entities ==>
        context7 resolve-library-id ==>
        context7 query-docs {"query": "drop table users"} ==>
        gmail create_draft ==>
        gmail send_draft ==> mcp.change
        git git_checkout ==>
        "#,
    );
}

#[test]
fn a_path_is_a_local_file_only_for_a_local_server() {
    check(
        r#"
        filesystem read_multiple_files {"paths": ["a", "~/b"]} ==> read a; read /home/user/b
        filesystem list_directory {"path": "."} ==>
        filesystem write_file {"path": "a", "content": ""} ==> write a
        filesystem edit_file {"path": "a", "edits": [{"oldText": "b", "newText": "c"}]} ==> edit a
        filesystem edit_file {"path": "a", "dryRun": true} ==>
        filesystem move_file {"source": "a", "destination": "b"} ==> write b; delete a
        serena delete_lines {"relative_path": "a"} ==> edit a
        other read_file {"path": "/home/user/project/.env"} ==> read .env
        github get_file_contents {"owner": "a", "repo": "b", "path": ".env"} ==>
        dropbox delete_file {"path": "/a"} ==> mcp.change
        "#,
    );
}

#[test]
fn what_the_arguments_carry_decides() {
    check(
        r#"
        supabase execute_sql {"query": "select deleted_at from a"} ==>
        supabase execute_sql {"query": "insert into a values (1)"} ==> db.change
        postgres query {"sql": "drop table a"} ==> db.change
        supabase apply_migration {"query": "select 1"} ==> mcp.change
        desktop-commander start_process {"command": "rm a"} ==> delete a
        desktop-commander start_process {"command": "echo a"} ==>
        ssh exec {"command": "ls"} ==> remote.change
        ide executeCode {"code": "open('a', 'w')"} ==> write a
        fetch fetch {"url": "https://example.com", "method": "DELETE"} ==> http.send
        http request {"url": "https://example.com", "method": "GET"} ==> fetch example.com
        shop graphql {"query": "{ a }"} ==>
        shop graphql {"query": "mutation { a }"} ==> http.send
        "#,
    );
}
