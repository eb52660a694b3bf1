pub fn sum(a: i32, b: i32) -> i32 {
    a + b
}

#[test]
fn adds() {
    assert_eq!(sum(2, 3), 5, "wrong sum");
}
