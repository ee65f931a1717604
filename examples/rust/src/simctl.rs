//! `<simctl/sim.h>`, ABI 1, in Rust. That header says what each member means.
#![allow(dead_code)]

use std::ffi::c_void;
use std::mem::size_of;
use std::os::raw::c_char;
use std::ptr::null;

pub const ABI: u32 = 1;

#[repr(C)]
pub struct Match {
    pub seed: u64,
    pub players: u32,
    pub seat: i32,
    pub params: *const c_char,
    pub content: *const c_void,
    pub content_size: usize,
    pub content_path: *const c_char,
    pub fail: unsafe extern "C" fn(*const Match, *const c_char),
    pub world: *mut c_void,
    pub tick_rate: f64,
    pub identity: *const c_char,
}

#[repr(C)]
pub struct Seat<Input> {
    pub data: *const Input,
    pub size: u32,
    pub absent: bool,
    reserved: [u8; 3],
}

#[repr(C)]
pub struct Visitor {
    enter: unsafe extern "C" fn(*mut Visitor, *const c_char, i64),
    enter_unordered: unsafe extern "C" fn(*mut Visitor, *const c_char),
    leave: unsafe extern "C" fn(*mut Visitor),
    values: unsafe extern "C" fn(*mut Visitor, *const c_char, u32, *const c_void, usize),
}

/// A number, with its `SIMCTL_U8`... code.
pub trait Value: Copy {
    const TYPE: u32;
}

macro_rules! values {
    ($($type:ty = $code:expr),*) => { $(impl Value for $type { const TYPE: u32 = $code; })* };
}
values! { u8 = 0, u16 = 1, u32 = 2, u64 = 3, i8 = 4, i16 = 5, i32 = 6, i64 = 7, f32 = 8, f64 = 9 }

/// Text for C. It must end in `\0`.
pub const fn text(text: &'static str) -> *const c_char {
    assert!(text.as_bytes()[text.len() - 1] == 0);
    text.as_ptr().cast()
}

/// Wraps the visitor that `describe` is given.
pub struct Describer(*mut Visitor);

impl Describer {
    /// # Safety
    /// It must not outlive the call of `describe`.
    pub unsafe fn new(visitor: *mut Visitor) -> Self {
        Describer(visitor)
    }

    pub fn group(&mut self, name: &'static str, id: i64, members: impl FnOnce(&mut Self)) {
        unsafe { ((*self.0).enter)(self.0, text(name), id) };
        members(self);
        unsafe { ((*self.0).leave)(self.0) };
    }

    /// Pass the field itself, not a copy: `bisect` finds the line of a store by its address.
    pub fn value<T: Value>(&mut self, name: &'static str, value: &T) {
        let at = (value as *const T).cast();
        unsafe { ((*self.0).values)(self.0, text(name), T::TYPE, at, 1) };
    }
}

#[repr(C)]
pub struct SimDef<State, Input> {
    pub abi: u32,
    pub flags: u32,
    pub name: *const c_char,
    pub version: *const c_char,
    pub tick_rate: f64,
    pub max_players: u32,
    pub state_size: usize,
    pub state_type: *const c_char,
    pub input_size: usize,
    pub input_type: *const c_char,
    pub ignore: *const c_char,
    pub open: Option<unsafe extern "C" fn(*mut Match)>,
    pub close: Option<unsafe extern "C" fn(*mut Match)>,
    pub init: Option<unsafe extern "C" fn(&Match, *mut State)>,
    pub tick: Option<unsafe extern "C" fn(&Match, *mut State, *const Seat<Input>)>,
    pub release: Option<unsafe extern "C" fn(&Match, *mut State)>,
    pub describe: Option<unsafe extern "C" fn(&Match, &State, *mut Visitor)>,
    pub save: Option<unsafe extern "C" fn(&Match, &State, *mut u8, usize) -> usize>,
    pub load: Option<unsafe extern "C" fn(&Match, *mut State, *const u8, usize)>,
    pub invariant: Option<unsafe extern "C" fn(&Match, &State) -> *const c_char>,
    pub accepts: Option<unsafe extern "C" fn(&Match, *const Input, usize) -> bool>,
    pub bot: Option<unsafe extern "C" fn(&Match, &State, u32, u64, *mut Input) -> usize>,
    pub draw: Option<unsafe extern "C" fn(&Match, &State, *mut c_void)>,
}

// Its pointers lead only to constant text.
unsafe impl<State, Input> Sync for SimDef<State, Input> {}

impl<State, Input> SimDef<State, Input> {
    /// Has no hook yet.
    pub const fn new(name: &'static str) -> Self {
        SimDef {
            abi: ABI,
            flags: 0,
            name: text(name),
            version: null(),
            tick_rate: 0.0,
            max_players: 0,
            state_size: size_of::<State>(),
            state_type: null(),
            input_size: size_of::<Input>(),
            input_type: null(),
            ignore: null(),
            open: None,
            close: None,
            init: None,
            tick: None,
            release: None,
            describe: None,
            save: None,
            load: None,
            invariant: None,
            accepts: None,
            bot: None,
            draw: None,
        }
    }
}
