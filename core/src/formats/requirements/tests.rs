use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

/// A line for each requirement: `id|title|text|parents|columns`.
fn read(name: &str, text: &str) -> Result<String, String> {
    let read = Requirements::read(&[(name, text.as_bytes())], &mut Problems::default());
    let list = read.map_err(|error| error.to_string())?.list;
    let line = |one: &Requirement| {
        let parents = Vec::from_iter(one.parents.iter().map(|at| &*list[*at].id)).join("+");
        let mut columns =
            Vec::from_iter(one.columns.iter().map(|(name, value)| format!("{name}={value}")));
        columns.extend(one.review.iter().map(|review| format!("reviewed in {}", review.record)));
        let [title, text] = [&one.title, &one.text].map(|text| text.as_deref().unwrap_or_default());
        format!("{}|{title}|{text}|{parents}|{}", one.id, columns.join("+"))
            .trim_end_matches('|')
            .to_owned()
    };
    Ok(Vec::from_iter(list.iter().map(line)).join(" / "))
}

#[test]
fn a_table_is_read_as_people_write_it() {
    for (text, expected) in [
        ("sep=;\nreq id;NAME\nA-1;x, y", "A-1|x, y"),
        (
            "ID;DOC-7\n\nID\tTitle\t\t\nA-1\t\"fast\" stop\n\t\t\nID\tTitle\nA-2\tb",
            "A-1|fast stop / A-2|b",
        ),
        (
            "Issue key,Issue id,Summary,Parent\nA-1,100,a,\nA-2,101,b,100",
            "A-1|a|||Issue id=100 / A-2|b||A-1|Issue id=101",
        ),
        (
            "ID,Title,Signal type\nREQ 2\nBRAKE-STOP\nA-1,a,Heading",
            "REQ 2 / BRAKE-STOP / A-1|a|||Signal type=Heading",
        ),
        ("ID,Object Heading,Object Text\n1,Brakes,\n2,,It stops", "2||It stops"),
        ("No.,Requirement\n1,It stops", "1||It stops"),
        ("Requirement,Summary\nA-1,a", "A-1|a"),
        ("Key,external_id,Title\n7,A-1,a", "A-1|a|||Key=7"),
        (
            "ID,Title,Parents\nA-1,a,-\nA-2,b,n/a\nA-3,c,A-1 A-2\nA-4,d,\"A-1;\nA-2\"",
            "A-1|a / A-2|b / A-3|c||A-1+A-2 / A-4|d||A-1+A-2",
        ),
        ("ID,Title,Object Type\nBrakes,,\nA-1,Loads,Heading\nA-2,,", "A-2"),
        (
            "ID,Title,Method,Evidence\nA-1,a,I,IR-1\nA-2,b,\"I, T\",IR-2\nA-3,c,Analysis,TBD (Q3)",
            "A-1|a|||Method=I+reviewed in IR-1 / A-2|b|||Method=I, T+Evidence=IR-2 / A-3|c|||Method=Analysis+Evidence=TBD (Q3)",
        ),
    ] {
        assert_eq!(read("r.csv", text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn markdown_is_read_as_people_write_it() {
    for (text, expected) in [
        ("# R12 a\n## Why\nb\n# Notes\nc", "R12|a|## Why\nb"),
        (
            "# UTF-8 rules\n# v1.2\n# IPv6 use\n# BRAKE_STOP: a #\n##[SW_2.3a](x.md) - b",
            "BRAKE_STOP|a / SW_2.3a|b||BRAKE_STOP",
        ),
        ("A-1: a\n======\nLimit: 100 ms\n\n---\n", "A-1|a|Limit: 100 ms||Limit=100 ms"),
        (
            "# A-1\n<!--\n# A-2\n-->\n~~~~\n~~~\n# A-3\n~~~~\n    # A-4",
            "A-1||~~~~\n~~~\n# A-3\n~~~~\n    # A-4",
        ),
        ("# A-1\n# A-2\n## A-3\n*Parents*: `A-1`, A-2.", "A-1 / A-2 / A-3|||A-1+A-2"),
    ] {
        assert_eq!(read("r.md", text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn a_plain_link_between_needs_of_one_kind_is_no_parent() {
    let needs = r#"{"current_version": "2", "versions": {"1": {"needs": {"OLD": {}}}, "2": {"needs": {
        "R-1": {"type": "req", "links": ["R-2", "SYS-1", "X-1"], "satisfies": ["R-3.part"]},
        "R-2": {"type": "req", "description": "old", "tags": ["a", "b"]}, "R-3": {"type": "req"},
        "SYS-1": {"type": "req", "links": ["R-2"]}, "X-1": {"is_external": true}}}}}"#;
    assert_eq!(
        read("needs.json", needs).unwrap(),
        "R-1|||SYS-1+R-3 / R-2||old||tags=a, b / R-3 / SYS-1"
    );
}

#[test]
fn reqif_gives_the_id_that_people_use_and_text_without_markup() {
    let value = |name, text| {
        format!(
            r#"<ATTRIBUTE-VALUE-STRING THE-VALUE="{text}"><DEFINITION><ATTRIBUTE-DEFINITION-STRING-REF>{name}</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION></ATTRIBUTE-VALUE-STRING>"#
        )
    };
    let markup = "<ATTRIBUTE-VALUE-XHTML><THE-VALUE><x:div><x:p>In <x:del>9</x:del><x:b>1</x:b>0<x:sup>3</x:sup> ms</x:p><x:p>or less</x:p></x:div></THE-VALUE>\
        <DEFINITION><ATTRIBUTE-DEFINITION-XHTML-REF>t</ATTRIBUTE-DEFINITION-XHTML-REF></DEFINITION></ATTRIBUTE-VALUE-XHTML>";
    let object = |id, values: String| {
        format!(r#"<SPEC-OBJECT IDENTIFIER="{id}"><VALUES>{values}</VALUES></SPEC-OBJECT>"#)
    };
    let nested = |id, inner: &str| {
        format!(
            "<SPEC-HIERARCHY><CHILDREN>{inner}</CHILDREN><OBJECT><SPEC-OBJECT-REF>{id}</SPEC-OBJECT-REF></OBJECT></SPEC-HIERARCHY>"
        )
    };
    let file = format!(
        r#"<REQ-IF>{}{}{}{}<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="t" LONG-NAME="ReqIF.Text"/></REQ-IF>"#,
        object("h", value("ReqIF.ForeignID", "1") + &value("ReqIF.ChapterName", "Brakes")),
        object("a", value("ReqIF.ForeignID", "2") + &value("IE PUID", "A-1") + markup),
        object("b", value("ReqIF.Name", "b")),
        nested("h", &nested("a", &nested("b", ""))),
    );
    assert_eq!(read("export", &file).unwrap(), "A-1||In 10^3 ms\nor less / b|b||A-1");
}

#[test]
fn what_could_lose_a_requirement_is_refused_at_its_line() {
    let wide = format!("ID,Title{}", ",x".repeat(1000));
    for (name, text, message) in [
        ("r.csv", "ID,Key,Title\n", "r.csv:1: the columns `ID`, `Key` could each hold the ids"),
        (
            "r.csv",
            "x\nID;Text;Description\n",
            "r.csv:2: the columns `Text`, `Description` could each hold the texts",
        ),
        (
            "r.csv",
            "Winch\nNummer;Satz\n1;a",
            "r.csv:2: no column holds ids; there are `Nummer`, `Satz`",
        ),
        (
            "r.csv",
            "ID,Satz\n1,a",
            "r.csv:1: no column holds titles or texts; there are `ID`, `Satz`",
        ),
        ("r.csv", "ID,Title\n\n,a", "r.csv:3: this row has no id"),
        ("r.csv", "ID,Title\nA-1,a, b", "r.csv:2: this row has more cells than the header"),
        (
            "r.csv",
            "ID,Title\nA-1,\"a\nA-2,\"b\"\n",
            "r.csv:2: a quote opens in this row and is not closed",
        ),
        ("r.csv", "ID,Title\nA-1,a\nA-1,b", "r.csv:3: `A-1` is listed twice"),
        (
            "r.csv",
            "ID,Title\n",
            "r.csv: the file holds no requirement, apart from any headings and notes",
        ),
        ("r.csv", &wide, "r.csv:1: there are more columns than the limit of 1000"),
        (
            "r.csv",
            "ID,Title\nA-1,H\u{fffd}lt",
            "r.csv: the file is not UTF-8, nor UTF-16 with a byte order mark",
        ),
        (
            "r.xlsx",
            "PK\x03\x04",
            "r.xlsx: this is a zip file, as .xlsx, .ods and .reqifz files are",
        ),
        (
            "r.md",
            "# A-1\n```\n# A-2",
            "r.md:2: this code block is not closed, and would hide what follows",
        ),
        (
            "r.csv",
            "ID,Title,Text\nA-1,a,\"Fast\nA-2,b,pipe of 5\"",
            "r.csv:2: a quote opens in this row, and takes in the next",
        ),
        (
            "r.md",
            "# A-1\n```\n# A-2\n```c\n```",
            "r.md:2: this code block is not closed before the next one begins",
        ),
        ("r.md", "# Brakes", "r.md: no heading starts with an id"),
        (
            "r.md",
            "# A-1\nParent: A-2\n# A-2\nParent: A-1",
            "r.md:1: the parents of A-1, A-2 go in a circle",
        ),
        (
            "r.reqif",
            "<REQ-IF><SPEC-OBJECT IDENTIFIER='a'/>",
            "r.reqif:1: the file is cut off before its closing tag",
        ),
        (
            "r.json",
            r#"{"current_version": "2", "versions": {"1": {}}}"#,
            "r.json: `current_version` names none of the versions 1",
        ),
    ] {
        assert_eq!(read(name, text), Err(message.into()));
    }
    let large = "x".repeat(REQUIREMENTS_LIMIT as usize + 1);
    assert_eq!(
        read("r.md", &large),
        Err("r.md: the file is larger than the limit of 32 MiB".into())
    );
}

#[test]
fn a_requirement_that_is_written_in_another_way_is_not_lost() {
    for line in [
        "## Requirement REQ-2: b",
        "## REQ 2: b",
        "## 🔒 REQ-2",
        "## b (REQ-2)",
        "## REQ\u{2011}2",
        "<h2>REQ-2</h2>",
        "| REQ-2 | b |",
        "- **REQ-2**: b",
    ] {
        let error = read("r.md", &format!("## REQ-1: a\n## Why REQ-1\n{line}")).unwrap_err();
        assert!(
            error.starts_with("r.md:3: `REQ") && error.contains("would not be traced"),
            "{line}: {error}"
        );
    }
    let joined = r#"[{"external_id": "A", "title": "a", "external_id": "B"}]"#;
    assert!(read("r.json", joined).unwrap_err().contains("`external_id` is listed twice"));
    let nested = "- {external_id: A, title: a, children: [{external_id: B, text: b}]}";
    assert!(read("r.yaml", nested).unwrap_err().contains("`B` is nested"));
}

#[test]
fn only_a_record_that_names_a_document_counts() {
    let is_reviewed = |record: &&str| {
        read("r.csv", &format!("ID;Title;Method;Record\nA-1;a;Analysis;{record}"))
            .unwrap()
            .contains("reviewed")
    };
    assert!(
        ["IR-7", "Open issues review OIR-7", "reviews/brake.md", "Design review minutes"]
            .iter()
            .all(is_reviewed)
    );
    let none = [
        "In progress",
        "none yet",
        "N/A (later)",
        "FAILED",
        "#REF!",
        "0",
        "TODO(bob)",
        "TBD-12",
        "yes",
        "No record yet",
    ];
    assert_eq!(Vec::from_iter(none.into_iter().filter(is_reviewed)), [""; 0]);
}

#[test]
fn the_digest_covers_wording_in_any_column_and_no_other_detail() {
    let digest = |name, text: &str| {
        Requirements::read(&[(name, text.as_bytes())], &mut Problems::default()).unwrap().list[0]
            .digest()
    };
    for (name, text, is_noticed) in [
        ("r.csv", "ID,Title,Satz\nA-1,a,in 100 ms", true),
        ("r.csv", "ID,Title,Requirement,Description\nA-1,a,in 100 ms,d", true),
        ("r.yaml", "- {external_id: A, title: a, text: t, Statement: 100}", true),
        ("r.csv", "ID,Description,Acceptance criteria\nA-1,It is fast.,In 100 ms", true),
        ("r.md", "# A-1\n- Record: speed every 100 ms", true),
        ("r.csv", "ID,Text,Priority,Comment\nA-1,t,100,seen on day 100", false),
    ] {
        assert_eq!(
            digest(name, text) != digest(name, &text.replace("100", "10")),
            is_noticed,
            "{text}"
        );
    }
    assert_ne!(digest("r.md", "# A-1"), digest("r.md", "# A-1\nMethod: I\nRecord: IR-1"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_table_that_a_spreadsheet_writes_is_read_back(
        titles in prop::collection::vec("[a-zé]([a-z,;\t\"\n ]{0,6}[a-z])?", 1..6),
        delimiter in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["ID", "Title"]).unwrap();
        let rows = Vec::from_iter(titles.iter().zip(1..).map(|(title, number)| [format!("R-{number}"), title.clone()]));
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(read("r.csv", &text), Ok(Vec::from_iter(rows.iter().map(|row| row.join("|"))).join(" / ")));
    }
}
