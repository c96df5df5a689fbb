//! Tabulates a game, finds its law, and plays it out. Run it with `cargo run --example tour`.

use zug::{Error, Game, Outcome, ValueKind};

const RULES: &str = "\
state n: 0..
move take(k in [1, 3, 4]):
    n -= k
";

fn main() -> Result<(), Error> {
    let game = Game::parse("tour.zug", RULES)?;

    let table = game.position().range("n", 0..=20).table(ValueKind::Outcome)?;
    let lost = table.value.rows.iter().filter(|row| row.worth.outcome() == Outcome::Lose);
    println!("Lost heaps: {}", lost.map(|row| row.cells[0].to_string()).collect::<Vec<_>>().join(" "));

    let discovery = game.position().discover(None)?;
    if let (Some(law), Some(certainty)) = (discovery.law, discovery.certainty) {
        println!("A law, {}:\n{law}", certainty.name());
    }

    let mut position = game.position().set("n", 12);
    while let Some(best) = position.solve()?.best {
        println!("{} takes {}", position.legal_moves(0)?.player, best.choices[0].1);
        position = position.play(&best)?;
    }
    Ok(())
}
