(** Numbers, by the Interval library. *)
From Interval Require Import Tactic.
Require Export Gaussian.

Ltac enclose := first [interval | interval with (i_prec 256)].
Ltac bisect x := first [lra | interval with (i_bisect x, i_depth 64, i_autodiff x, i_prec 192)].

Lemma on_pow a k x : a = Val x -> (0 <= k)%Z \/ x <> 0 -> Pow a k = Val (powerRZ x k).
Proof. intros -> ?; apply when_true; tauto. Qed.
Lemma on_ln a x : a = Val x -> 0 < x -> Ln a = Val (ln x). Proof. intros -> ?; now apply when_true. Qed.
Lemma on_root a x : a = Val x -> 0 <= x -> Sqrt a = Val (sqrt x).
Proof.
  intros A H%is_weak; rewrite <- (pow_1 (sqrt x)).
  exact (val_root A (val_ratio 1 2) (has_root H H) (root_square H) eq_refl (val_pow 1 eq_refl)).
Qed.
Lemma on_power a b x p : a = Val x -> b = Val p -> 0 < x -> Power a b = Val (exp (p * ln x)).
Proof. intros A -> H; apply val_power; now rewrite (on_ln _ _ A H). Qed.
Lemma on_abs a x : a = Val x -> Abs a = Val (Rabs x). Proof. now intros ->. Qed.
Lemma on_exp a x : a = Val x -> Exp a = Val (exp x). Proof. now intros ->. Qed.
Lemma on_min a b x z : a = Val x -> b = Val z -> Min a b = Val ((x + z - Rabs (x - z)) / 2).
Proof. intros -> ->; apply (f_equal Val); unfold Rmin, Rabs; destruct Rle_dec, Rcase_abs; lra. Qed.
Lemma on_max a b x z : a = Val x -> b = Val z -> Max a b = Val ((x + z + Rabs (x - z)) / 2).
Proof. intros -> ->; apply (f_equal Val); unfold Rmax, Rabs; destruct Rle_dec, Rcase_abs; lra. Qed.

Ltac evaluate x := lazymatch goal with
  | |- Val _ = _ => reflexivity
  | |- Add _ _ = _ => eapply val_add; evaluate x
  | |- Mul _ _ = _ => eapply val_mul; evaluate x
  | |- Pow _ _ = _ => eapply on_pow; [evaluate x | first [left; lia | right; bisect x]]
  | |- Ln _ = _ => eapply on_ln; [evaluate x | bisect x]
  | |- Sqrt _ = _ => eapply on_root; [evaluate x | bisect x]
  | |- Power _ _ = _ => eapply on_power; [evaluate x | evaluate x | bisect x]
  | |- Abs _ = _ => eapply on_abs; evaluate x
  | |- Exp _ = _ => eapply on_exp; evaluate x
  | |- Min _ _ = _ => eapply on_min; evaluate x
  | |- Max _ _ = _ => eapply on_max; evaluate x end.
Ltac on_interval := let x := fresh "x" in intros x ?; first [eapply lt_intro | eapply le_intro];
  [evaluate x | evaluate x | first [apply is_positive | apply is_weak]; bisect x].
Lemma between (P : X -> Prop) a l u lo hi : lo = Val l -> hi = Val u -> real a -> Le lo a -> Le a hi ->
  (forall x : R, l <= x <= u -> P x) -> P a.
Proof. intros -> -> -> ? ? H; now apply H. Qed.
Ltac reorder := intros; values; with_strategy transparent [Mul] (unfold Mul, on2, on1); try reflexivity; f_equal; ring.

Arguments a_add_left [F D] _ c.
Arguments a_add_right [F D] _ c.
Arguments a_mul_left [F D] _ c.
Arguments a_mul_right [F D] _ c.
Arguments p_scale [F s e I] _ c.

(** A generated proof never computes with these, and comparing terms is far quicker if they stay folded. *)
Global Opaque Add Mul Pow Power Ln Exp Abs Min Max Lt Le Eq Ne when total integral has the.
