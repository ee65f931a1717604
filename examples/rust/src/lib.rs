//! Shepherds catch sheep that wander round a ring. The game is safe Rust; the hooks below it are not.

mod simctl;

use simctl::{text, Describer, Match, Seat, SimDef, Visitor};
use std::slice;

// A HashMap's order comes from a random key, so it differs on every peer.
#[cfg(not(feature = "desync"))]
type Map<K, V> = std::collections::BTreeMap<K, V>;
#[cfg(feature = "desync")]
type Map<K, V> = std::collections::HashMap<K, V>;

const RING: i64 = 500;
const FLOCK: usize = 12;

#[repr(C)]
pub struct Input {
    move_x: i8,
}

#[derive(Default)]
pub struct Herd {
    random: u64,
    born: i64,
    shepherds: Vec<i64>,  // places, by seat
    sheep: Map<i64, i64>, // places, by id
}

fn roll(random: &mut u64, sides: i64) -> i64 {
    *random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
    (*random >> 33) as i64 % sides
}

impl Herd {
    fn step<'a>(&mut self, inputs: impl Iterator<Item = &'a Input>) {
        for (place, input) in self.shepherds.iter_mut().zip(inputs) {
            *place = (*place + i64::from(input.move_x) / 32).rem_euclid(RING);
        }
        for place in self.sheep.values_mut() {
            *place = (*place + roll(&mut self.random, 5) - 2).rem_euclid(RING);
        }
        self.sheep.retain(|_, at| !self.shepherds.contains(at));
        while self.sheep.len() < FLOCK {
            self.born += 1;
            self.sheep.insert(self.born, roll(&mut self.random, RING));
        }
    }

    fn sorted_sheep(&self) -> Vec<(i64, &i64)> {
        let mut sheep: Vec<_> = self.sheep.iter().map(|(id, at)| (*id, at)).collect();
        sheep.sort_unstable();
        sheep
    }

    fn describe(&self, out: &mut Describer) {
        out.value("random\0", &self.random);
        out.value("born\0", &self.born);
        for (seat, place) in (0..).zip(&self.shepherds) {
            out.group("shepherds\0", seat, |out| out.value("place\0", place));
        }
        for (id, place) in self.sorted_sheep() {
            out.group("sheep\0", id, |out| out.value("place\0", place));
        }
    }

    fn save(&self) -> Vec<u8> {
        let mut words = vec![self.random as i64, self.born];
        words.extend(&self.shepherds);
        words.extend(self.sorted_sheep().iter().flat_map(|&(id, at)| [id, *at]));
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn load(&mut self, bytes: &[u8]) {
        let word = |bytes: &[u8]| i64::from_le_bytes(bytes.try_into().unwrap());
        let words: Vec<i64> = bytes.chunks(8).map(word).collect();
        let (shepherds, sheep) = words[2..].split_at(self.shepherds.len());
        self.random = words[0] as u64;
        self.born = words[1];
        self.shepherds.copy_from_slice(shepherds);
        self.sheep = sheep.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    }
}

// simctl provides the memory, so a Herd is written and dropped in place.
unsafe extern "C" fn init(game: &Match, herd: *mut Herd) {
    herd.write(Herd {
        random: game.seed,
        shepherds: vec![0; game.players as usize],
        ..Herd::default()
    });
}

unsafe extern "C" fn release(_: &Match, herd: *mut Herd) {
    herd.drop_in_place();
}

unsafe extern "C" fn tick(game: &Match, herd: *mut Herd, seats: *const Seat<Input>) {
    let seats = slice::from_raw_parts(seats, game.players as usize);
    (*herd).step(seats.iter().map(|seat| &*seat.data));
}

unsafe extern "C" fn describe(_: &Match, herd: &Herd, visitor: *mut Visitor) {
    herd.describe(&mut Describer::new(visitor));
}

unsafe extern "C" fn save(_: &Match, herd: &Herd, buffer: *mut u8, capacity: usize) -> usize {
    let bytes = herd.save();
    if bytes.len() <= capacity {
        buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    bytes.len()
}

unsafe extern "C" fn load(_: &Match, herd: *mut Herd, buffer: *const u8, size: usize) {
    (*herd).load(slice::from_raw_parts(buffer, size));
}

#[no_mangle]
pub extern "C" fn simctl_sim() -> &'static SimDef<Herd, Input> {
    static DEF: SimDef<Herd, Input> = SimDef {
        max_players: 4,
        input_type: text("herd::Input\0"),
        init: Some(init),
        tick: Some(tick),
        release: Some(release),
        describe: Some(describe),
        save: Some(save),
        load: Some(load),
        ..SimDef::new("herd\0")
    };
    &DEF
}
