//! Requirements in each form. `strictdoc.reqif` and `needs.json` are those tools' own output.

use super::{junit, project, statuses};
use crate::support::Scratch;

const FORMS: [&str; 5] = ["winch.yaml", "winch.csv", "winch.md", "strictdoc.reqif", "needs.json"];
const STATUSES: &str = "SYS-1:gap REQ-1:confirmed REQ-2:gap REQ-3:reviewed";

fn forms() -> Scratch {
    let scratch = project("forms");
    scratch.write("junit.xml", junit(&[("confirms", "REQ-1")]));
    scratch
}

#[test]
fn every_form_gives_the_same_wording_and_statuses_however_it_is_saved() {
    let scratch = forms();
    scratch.parity(&["trace", "junit.xml", "--requirements=winch.yaml", "--accept"]).exits(1);
    for form in FORMS {
        let windows = format!("\u{feff}{}", scratch.read(form).replace('\n', "\r\n"));
        scratch.write(format!("windows/{form}"), &windows);
        scratch.write(
            format!("wide/{form}"),
            Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)),
        );
        scratch.write("unnamed", scratch.read(form));
        for name in [form, &format!("windows/{form}"), &format!("wide/{form}"), "unnamed"] {
            assert_eq!(
                statuses(&scratch, &["junit.xml", "--requirements", name], 1),
                STATUSES,
                "{name}: {form}"
            );
        }
    }
}

#[test]
fn further_columns_and_records_are_shown() {
    let scratch = forms();
    let shown = |format| {
        scratch
            .parity(&["trace", "junit.xml", "--requirements=winch.csv", "--format", format])
            .exits(1)
    };
    assert_eq!(
        shown("table").stdout,
        "  Requirement  Status       Title
  SYS-1        ○ gap        The winch never drops its load
      ASIL: B
    REQ-1      ✓ confirmed  The brake closes
        ASIL: B
        passed  c::t
    REQ-2      ○ gap        An overload is refused
        ASIL: QM
  REQ-3        ◆ reviewed   The drum is painted red
      Verification: inspection
      record  IR-7 (inspection)

✗ Failed: 1 of 4 requirements confirmed, 1 reviewed, 2 gaps
"
    );
    assert_eq!(
        shown("csv").stdout,
        r#"requirement,title,parent,status,test_id,result,deadline,code,text,record,ASIL,Verification
SYS-1,The winch never drops its load,,gap,,,,,,,B,
REQ-1,The brake closes,SYS-1,confirmed,c::t,passed,,,"It closes within
100 ms.",,B,
REQ-2,An overload is refused,SYS-1,gap,,,,,,,QM,
REQ-3,The drum is painted red,,reviewed,,,,,,IR-7 (inspection),,inspection
"#
    );
    shown("markdown").prints("| Tests | ASIL |").prints("📄 reviewed<br>record: IR-7 (inspection)");
}

#[test]
fn the_config_lists_files_and_needs_no_structure_for_that() {
    let scratch = forms();
    scratch.write(".gitignore", "docs/*.md");
    scratch.write("docs/more.md", "# REQ-4: Quiet\nParent: REQ-3, REQ-1");
    scratch.write("parity.yaml", "requirements: [.\\winch.csv, docs/*.md, winch.csv]");
    assert_eq!(
        statuses(&scratch, &["junit.xml"], 1),
        "SYS-1:gap REQ-1:gap REQ-2:gap REQ-3:gap REQ-4:gap"
    );
    assert_eq!(statuses(&scratch, &["junit.xml", "--requirements=winch.md"], 1), STATUSES);
    scratch
        .parity(&["report", "--results=junit.xml"])
        .exits(0)
        .says("0 of 5 requirements confirmed");
    for command in ["check", "test", "mutate"] {
        let run = scratch.parity(&[command]).says("there is no structure");
        assert_ne!(run.status, Some(0));
    }
    scratch
        .parity(&["trace", "junit.xml", "--requirements=winch.md", "--requirements=winch.csv"])
        .exits(2)
        .says("`SYS-1` is listed twice: also in winch.md");
    scratch.write("parity.yaml", "requirements: [winch.csv, doc/*.md]");
    scratch.parity(&["trace", "junit.xml"]).exits(2).says("there is no file `doc/*.md`");
}
