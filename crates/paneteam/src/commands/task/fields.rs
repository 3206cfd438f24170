//! The options that `task add` and `task edit` share.

use paneteam_model::{Name, Result, TaskDraft, TaskEdit};

#[derive(clap::Args)]
pub struct Fields {
    /// All that its owner needs to know
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// The tasks it waits on
    #[arg(long, value_name = "ID,..", value_delimiter = ',')]
    blocked_by: Option<Vec<String>>,
    /// Who must do it; may be named before it is spawned
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// The role that its owner must have
    #[arg(long)]
    role: Option<String>,
    /// Files it changes; tasks that overlap never run together. May be repeated
    #[arg(long, value_name = "GLOB")]
    files: Option<Vec<String>>,
    /// The command that does it, for a shell teammate
    #[arg(long, value_name = "CMD")]
    run: Option<String>,
    /// A command that must pass before it completes
    #[arg(long, value_name = "CMD")]
    verify: Option<String>,
}

impl Fields {
    fn owner(&self) -> Result<Option<Name>> {
        self.owner.as_ref().filter(|name| !name.is_empty()).map(|name| name.parse()).transpose()
    }

    fn blockers(&self) -> impl Iterator<Item = &String> {
        self.blocked_by.iter().flatten().filter(|id| !id.trim().is_empty())
    }

    pub fn draft(self, subject: String) -> Result<TaskDraft> {
        let (owner, blocked_by) = (self.owner()?, self.blockers().cloned().collect());
        let Self { description, role, files, run, verify, .. } = self;
        let files = files.unwrap_or_default();
        Ok(TaskDraft {
            subject,
            description,
            blocked_by,
            owner,
            role,
            files,
            run,
            verify,
            ..TaskDraft::default()
        })
    }

    pub fn edit(self, subject: Option<String>) -> Result<TaskEdit> {
        let owner = self.owner.as_ref().map(|_| self.owner()).transpose()?;
        let blocked_by = self
            .blocked_by
            .as_ref()
            .map(|_| self.blockers().map(|id| id.parse()).collect())
            .transpose()?;
        let Self { description, role, files, run, verify, .. } = self;
        Ok(TaskEdit {
            subject,
            description,
            owner,
            role,
            files,
            run,
            verify,
            blocked_by,
            ..TaskEdit::default()
        })
    }
}
