//! Running a command once a day: a systemd user timer, or a launchd agent.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use jiff::civil::Time;
use vetogate_effects::hosts;
use vetogate_sys::System;
use vetogate_sys::files::{self, Keep};

use super::service::{
    ServiceManager, environment, launchctl, property_list, service_section, systemctl,
};

pub struct Timer<'a> {
    pub manager: ServiceManager,
    pub system: &'a System,
    pub name: String,
}

impl Timer<'_> {
    fn file(&self, extension: &str) -> PathBuf {
        self.manager.file(self.system).with_file_name(format!("{}.{extension}", self.name))
    }

    fn unit(&self) -> String {
        format!("{}.timer", self.name)
    }

    /// Returns the file that holds the schedule. A run missed during sleep happens on waking.
    pub fn install(&self, command: &[String], at: Time) -> Result<PathBuf> {
        let mut variables = environment(self.system).to_vec();
        // The command needs these of the shell's, to find tools and the clients' settings.
        let carried = ["PATH"].into_iter().chain(hosts::location_variables());
        variables.extend(carried.filter_map(|name| Some((name, env::var(name).ok()?))));
        let write = |extension, text: String| {
            let file = self.file(extension);
            files::replace(&file, text.as_bytes(), Keep::Durably).map(|()| file)
        };
        let (hour, minute) = (at.hour(), at.minute());
        if let ServiceManager::Launchd = self.manager {
            let when = format!(
                "<key>StartCalendarInterval</key><dict><key>Hour</key><integer>{hour}</integer>\
                 <key>Minute</key><integer>{minute}</integer></dict>"
            );
            let log = self.system.state.health_output().display().to_string();
            let file = write("plist", property_list(&self.name, command, &variables, &log, &when))?;
            // This fails if the agent is not loaded, and then there is nothing to stop.
            let _ = launchctl("bootout", &file);
            return launchctl("bootstrap", &file).map(|()| file);
        }
        let heading = "[Unit]\nDescription=Vetogate health\n\n";
        write(
            "service",
            format!("{heading}{}Type=oneshot\n", service_section(command, &variables)),
        )?;
        let schedule = format!(
            "{heading}[Timer]\nOnCalendar=*-*-* {hour:02}:{minute:02}:00\nPersistent=true\n\n\
             [Install]\nWantedBy=timers.target\n"
        );
        let file = write("timer", schedule)?;
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", &self.unit()])?;
        systemctl(&["restart", &self.unit()]).map(|()| file)
    }

    /// Returns whether there was one.
    pub fn remove(&self) -> Result<bool> {
        let [timer, service, agent] = ["timer", "service", "plist"].map(|it| self.file(it));
        match self.manager {
            ServiceManager::Systemd if timer.exists() => {
                systemctl(&["disable", "--now", &self.unit()])?
            }
            ServiceManager::Launchd if agent.exists() => drop(launchctl("bootout", &agent)),
            _ => return Ok(false),
        }
        [timer, service, agent].iter().try_for_each(|file| files::remove(file))?;
        Ok(true)
    }
}
