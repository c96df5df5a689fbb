use crate::{Desk, ROOT, read};

fn without_law(path: &str) -> String {
    read(path).split("\n\n").filter(|block| !block.starts_with("law ")).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn true_laws_are_proved_and_false_ones_never() {
    for entry in std::fs::read_dir(format!("{ROOT}/tests/data/laws")).unwrap().flatten() {
        let name = entry.file_name().to_string_lossy().to_string();
        let answer = Desk::with_z3().zug(&format!("prove DATA/laws/{name} --json --time 200")).json();
        assert_eq!(answer["laws"][0]["verdict"] == "proved", name.starts_with("true-"), "{name}: {answer}");
    }
}

#[test]
fn a_proof_is_remembered_until_anything_changes() {
    let (desk, rules) = (Desk::with_z3(), read("tests/data/laws/true-take-up-to-m.zug"));
    let certainty = |values: &str| desk.zug(&format!("solve g.zug {values} 1e15 --json")).json()["certainty"].clone();
    desk.file("g.zug", &rules).zug("prove g.zug m=3").expect(0, "proved");
    assert_eq!([certainty("3"), certainty("4")], ["proved", "tested"]);
    desk.file("g.zug", rules.replace("n -= k", "n = n - k"));
    assert_eq!(certainty("3"), "tested");
    desk.file("g.zug", &rules);
    for file in std::fs::read_dir(desk.path("cache/zug/proofs")).unwrap().flatten() {
        std::fs::write(file.path(), std::fs::read_to_string(file.path()).unwrap().split(" 0=").next().unwrap())
            .unwrap();
    }
    assert_eq!([certainty("3"), certainty("4")], ["tested", "tested"]);
    desk.file("g.zug", rules.replace("m + 1", "m + 2")).zug("solve g.zug 3 1e15").expect(1, "this law is false");
    Desk::new().zug("prove ball").expect(2, "pip install z3-solver");
}

#[test]
fn laws_are_discovered_from_bare_rules() {
    let desk = Desk::with_z3();
    for (game, flag) in [
        ("eat-the-chip", ""),
        ("ball", ""),
        ("take-up-to-m", ""),
        ("cf-1194d", ""),
        ("arc-072b", ""),
        ("nim", "--value grundy"),
    ] {
        let answer = desk
            .file("g.zug", without_law(&format!("tests/data/laws/true-{game}.zug")))
            .zug(&format!("discover g.zug --json --time 200 {flag}"))
            .json();
        assert_eq!(answer["certainty"], "proved", "{game}: {answer}");
    }
    Desk::new()
        .file("g.zug", without_law("games/misere-nim.zug").replace("win if stuck", ""))
        .zug("discover g.zug")
        .expect(0, "xor(heaps) == 0");
    Desk::new().zug("discover wythoff").expect(0, "isqrt(5 * gap * gap)");
}

#[test]
fn emitted_programs_pass_the_check() {
    let desk = Desk::new();
    for problem in ["cf-1921e", "cses-1730", "agc-017d", "cf-1527b1", "poj-2348", "arc-091d"] {
        for (language, file) in [("python", "s.py"), ("cpp", "s.cpp"), ("rust", "s.rs")] {
            let emitted = desk.zug(&format!("discover DATA/problems/{problem}.zug --emit {language}"));
            desk.file(file, emitted.out)
                .zug(&format!("check DATA/problems/{problem}.zug --time 0.5 -- {file}"))
                .expect(0, "ok");
        }
    }
}
