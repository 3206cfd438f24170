//! Every team file under `examples/`, run as its own comment says.

use std::path::Path;

use paneteam_tests::{
    Cmd, LEAD, Reply, Request, Sandbox, Value, json, team_tool, text, write_file,
};

const GOAL: &str = "the goal of this test";

/// A repository whose `make test` passes unless there is a file called `broken`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "test:\n\ttest ! -e broken\n");
    sandbox.init_git();
    sandbox
}

fn run(sandbox: &Sandbox, example: &str) -> Cmd {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(example);
    sandbox.cli(&["run", file.to_str().unwrap(), "--timeout", "240"])
}

/// The id of the task that a request hands over.
fn new_task(request: &Request) -> Option<&str> {
    Some(request.new_text.rsplit_once("<team-task id=\"")?.1.split_once('"')?.0)
}

fn finish(id: &str, status: &str) -> Reply {
    team_tool(
        "TaskUpdate",
        json!({"taskId": id, "status": status, "result": format!("result of task {id}")}),
    )
}

fn complete_each_task(request: &Request) -> Reply {
    new_task(request).map_or(text("Done."), |id| finish(id, "completed"))
}

/// A model that writes `TASK.txt` in its worktree, and in its next request completes the task.
fn builder(sandbox: &Sandbox, team: &str, name: &str) -> impl FnMut(&Request) -> Reply + use<> {
    let (dir, mut task) = (sandbox.state().join("worktrees").join(team).join(name), None::<String>);
    move |request| match (new_task(request), task.take()) {
        (Some(id), _) => write_file(dir.join(format!("{}.txt", task.insert(id.into()))), "work\n"),
        (None, Some(id)) => finish(&id, "completed"),
        (None, None) => text("Done."),
    }
}

/// What the owner of a task was told with it.
fn assignment(sandbox: &Sandbox, owner: &str, id: &str) -> String {
    sandbox.model.wait(owner, |request| new_task(request) == Some(id)).new_text.clone()
}

#[test]
fn scripted_teammates_build_a_program_in_a_repository_with_no_commit() {
    let sandbox = Sandbox::new();
    sandbox.shell("git init -q").ok();
    assert!(run(&sandbox, "worktrees.toml").ok().contains("paneteam merge"));
    assert_eq!(sandbox.read("wordfreq"), None);
    sandbox.cli(&["merge"]).ok();
    assert_eq!(sandbox.shell("echo 'The cat, the hat' | ./wordfreq 2").ok(), "2 the\n1 cat\n");
    assert_eq!(
        sandbox.shell("git status --porcelain; git branch; git worktree list | wc -l | xargs").ok(),
        "* main\n1\n"
    );
}

#[test]
fn three_reviews_reach_one_verdict() {
    let sandbox = project();
    sandbox.model.default_policy(complete_each_task);
    let report = run(&sandbox, "review.toml").args(&["--goal", GOAL]).ok();
    assert!(assignment(&sandbox, "security", "2").contains(GOAL));
    let verdict = assignment(&sandbox, "correctness", "4");
    assert!((1..=3).all(|id| verdict.contains(&format!("result of task {id}"))), "{verdict}");
    assert!(report.contains("result of task 4"), "{report}");
}

#[test]
fn each_hypothesis_is_attacked_by_another_investigator_before_the_fix() {
    let sandbox = project();
    sandbox.model.default_policy(complete_each_task);
    let report = run(&sandbox, "debug.toml").args(&["--goal", GOAL]).json();
    let tasks = report["tasks"].as_array().unwrap();
    for refutation in &tasks[4..7] {
        let hypothesis =
            tasks.iter().find(|task| task["id"] == refutation["blockedBy"][0]).unwrap();
        assert_ne!(hypothesis["owner"], refutation["owner"]);
    }
    let fix = assignment(&sandbox, "investigator-1", "8");
    assert!([1, 5, 6, 7].iter().all(|id| fix.contains(&format!("result of task {id}"))), "{fix}");
}

#[test]
fn a_feature_is_built_in_three_worktrees_and_merged() {
    let sandbox = project();
    for name in ["backend", "frontend", "tester"] {
        sandbox.model.policy(name, builder(&sandbox, "feature", name));
    }
    run(&sandbox, "feature.toml").args(&["--goal", GOAL]).ok();
    assert!(assignment(&sandbox, "frontend", "3").contains("result of task 1"));
    assert_eq!(
        sandbox.cli(&["merge"]).json()["files"],
        json!(["1.txt", "2.txt", "3.txt", "4.txt"])
    );
}

#[test]
fn a_refactor_goes_in_waves_under_its_constraints_after_each_plan_is_approved() {
    let sandbox = project();
    let task = |key: &str, after: &[&str]| json!({"subject": key, "key": key, "blockedBy": after});
    let waves: Vec<Value> = vec![
        task("expand", &[]),
        task("left", &["expand"]),
        task("right", &["expand"]),
        task("contract", &["left", "right"]),
    ];
    sandbox.model.script(LEAD, [team_tool("TaskCreate", json!({"tasks": waves}))]);
    sandbox.model.policy(LEAD, |request| {
        let plans = request.new_text.split("until you answer plan ").skip(1);
        let approve = |rest: &str| {
            team_tool("ReviewPlan", json!({"planId": rest.split(',').next(), "approve": true}))
        };
        plans.map(approve).chain([text("Reviewed.")]).collect()
    });
    for name in ["builder-1", "builder-2", "builder-3"] {
        let (mut build, mut first) = (builder(&sandbox, "refactor", name), None);
        let mut is_approved = false;
        sandbox.model.policy(name, move |request| {
            if is_approved {
                return build(request);
            }
            is_approved = request.new_text.contains("approved plan");
            match new_task(request) {
                Some(_) => {
                    first = Some(build(request));
                    team_tool("SubmitPlan", json!({"plan": "Add one file."}))
                }
                None => first.take_if(|_| is_approved).unwrap_or(text("Waiting.")),
            }
        });
    }
    run(&sandbox, "refactor.toml").args(&["--goal", GOAL]).ok();
    assert!(
        sandbox.model.hears(LEAD, "Every task is completed").new_text.contains("paneteam merge")
    );
    assert!(sandbox.model.all_requests().iter().any(|request| {
        request.agent.starts_with("builder")
            && request.context.contains("Behaviour does not change")
    }));
    assert_eq!(
        sandbox.cli(&["merge"]).json()["files"],
        json!(["1.txt", "2.txt", "3.txt", "4.txt"])
    );
}

#[test]
fn the_ci_run_fails_on_red_tests_at_no_cost_and_on_a_bad_review() {
    let sandbox = project();
    let job = || run(&sandbox, "ci.toml").args(&["--goal", GOAL]);
    sandbox.write("broken", "");
    job().fails(1);
    assert!(sandbox.model.requests("reviewer").is_empty());
    sandbox.shell("rm broken").ok();
    sandbox.model.policy("reviewer", |request| {
        new_task(request).map_or(text("Done."), |id| finish(id, "failed"))
    });
    job().fails(1);
    sandbox.model.policy("reviewer", complete_each_task);
    job().ok();
}
