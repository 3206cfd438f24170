//! One suite for every agent that a model drives. An agent is slow to start, so each test makes
//! several claims of one launch, each in a function named for it.

mod life;
mod mail;
mod permissions;

macro_rules! contract {
    ($($agent:ident),+) => {$(
        mod $agent {
            #[test]
            fn gets_mail_in_any_state_and_is_never_typed_into() {
                super::mail::claims(stringify!($agent));
            }

            #[test]
            fn asks_the_person_who_may_answer_from_anywhere() {
                super::permissions::claims_of_asking(stringify!($agent));
            }

            #[test]
            fn is_held_to_its_plan_and_its_role() {
                super::permissions::claims_of_guarding(stringify!($agent));
            }

            #[test]
            fn reports_trouble_comes_back_and_leaves_nothing() {
                super::life::claims(stringify!($agent));
            }
        }
    )+};
}

contract!(claude, codex, opencode);
