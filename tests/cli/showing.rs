use crate::Desk;

#[test]
fn users_text_stays_text() {
    let desk = Desk::new();
    desk.file("g.zug", "state s: str = '=<b>&\"x'\nmove cut if s:\n    s = s[:-1]\n");
    desk.zug("table g.zug --reachable --format csv").expect(0, "\"'=<b>&\"\"x\",win");
    desk.zug("graph g.zug").expect(0, r#"s=\"=<b>&amp;\\\"x\""#);
    desk.zug("graph g.zug -o g.svg").expect(0, "");
    let svg = std::fs::read_to_string(desk.path("g.svg")).unwrap();
    assert!(svg.contains("=&lt;b&gt;&amp;") && !svg.contains("<b>"));
}

#[test]
fn a_large_picture_keeps_its_thin_rays() {
    let desk = Desk::new();
    desk.zug("table wythoff x=0..2000 y=0..2000 -o w.png").expect(0, "");
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(desk.path("w.png")).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    assert!(pixels.chunks(3).filter(|pixel| *pixel == [0xd5, 0x5e, 0x00]).count() > 2000);
}

#[test]
fn a_game_is_played_from_a_pipe() {
    let desk = Desk::new();
    let run = desk.feed("play ball 5", "take 4\ntake 2\n");
    ["this rule forbids it", "zug wins"].into_iter().for_each(|word| run.expect(0, word));
    desk.feed("play tic-tac-toe", "mark 4\nundo\nmark 0\nmark 0\n").expect(0, "X . .");
    desk.feed("play ball 6", "hint\n2\ntake(k=3)\n").expect(0, "best move is take(k=2)");
    desk.feed("play nim 1e18 3", "take 1e18 from 0\n").expect(0, "zug wins");
    desk.zug("new mine").expect(0, "mine.zug");
    desk.zug("solve mine.zug 7").expect(0, "Bob wins");
    desk.zug("new mine").expect(2, "already exists");
}

#[test]
fn a_variable_with_the_name_of_the_value_keeps_a_column() {
    let desk = Desk::new();
    desk.file("g.zug", "state score: 0..3\nstate outcome: bool\nmove t:\n    score -= 1\n    gain 1\n");
    let table = |flags: &str| desk.zug(&format!("table g.zug score=3..3 outcome=true {flags}"));
    assert_eq!(
        table("--value score --format json").json(),
        serde_json::json!([{"state.score": 3, "outcome": true, "score": 1}])
    );
    assert_eq!(table("--format csv").out, "score,state.outcome,outcome\n3,True,win\n");
    table("--count -o counts.csv").expect(0, "");
    assert_eq!(std::fs::read_to_string(desk.path("counts.csv")).unwrap(), "win,lose,draw\n1,0,0\n");
}
