(** The values of formulas, and the signs of real numbers. *)
From Coq Require Export Lra Lia.
Require Export Statements.
Set Implicit Arguments. Unset Strict Implicit.

Definition part a := match a with Val x => x | _ => 0 end.
Definition real a := a = Val (part a).
Lemma real_val a x : a = Val x -> real a. Proof. now intros ->. Qed.
Lemma when_true (c : Prop) a b : c -> when c a b = a.
Proof. unfold when; now destruct excluded_middle_informative. Qed.
Lemma when_false (c : Prop) a b : ~ c -> when c a b = b.
Proof. unfold when; now destruct excluded_middle_informative. Qed.
Ltac cases := unfold when in *; repeat match goal with
  | |- context [excluded_middle_informative ?c] => destruct (excluded_middle_informative c)
  | _ : context [excluded_middle_informative ?c] |- _ => destruct (excluded_middle_informative c) end.
Ltac values := repeat match goal with a : X |- _ => destruct a; try discriminate; try contradiction end.
Ltac injections := repeat match goal with H : Val _ = Val _ |- _ => injection H as H end.

(** * Signs: which of negative, zero and positive a number may be *)

Record signs := Signs { neg : bool; zero : bool; pos : bool }.
Definition has s x := if Rlt_dec x 0 then neg s = true else if Rlt_dec 0 x then pos s = true else zero s = true.
Notation POSITIVE := (Signs false false true).
Notation WEAK := (Signs false true true).
Notation ZERO := (Signs false true false).
Notation NONZERO := (Signs true false true).
Open Scope bool_scope.
Definition meet s t := Signs (neg s && neg t) (zero s && zero t) (pos s && pos t).
Definition some s := neg s || zero s || pos s.
Definition others s := Signs (negb (neg s)) (negb (zero s)) (negb (pos s)).
Definition within s t := negb (some (meet s (others t))).
Definition times s t := Signs (neg s && pos t || pos s && neg t) (zero s && some t || some s && zero t)
  (neg s && neg t || pos s && pos t).
Definition plus s t := Signs (neg s || neg t) (zero s && zero t || neg s && pos t || pos s && neg t) (pos s || pos t).
Definition square s := Signs false (zero s) (neg s || pos s).
Fixpoint power s k := match k with O => POSITIVE | S O => s | S (S j) => times (square s) (power s j) end.
Definition least s t := Signs (neg s || neg t) (zero s && (zero t || pos t) || pos s && zero t) (pos s && pos t).
Definition either s t := others (meet (others s) (others t)).
Definition sign_of n := Signs (n <? 0)%Z (n =? 0)%Z (0 <? n)%Z.

Ltac signs := unfold has in *; repeat match goal with s : signs |- _ => destruct s as [[] [] []] end; simpl in *;
  auto; try discriminate.
Ltac order := unfold has in *; repeat destruct Rlt_dec; try (exfalso; nra); try discriminate; signs; try lra.

Lemma has_any x : has (Signs true true true) x. Proof. order. Qed.
Lemma has_within s t x : has s x -> within s t = true -> has t x. Proof. intros; order. Qed.
Lemma has_meet s t x : has s x -> has t x -> has (meet s t) x. Proof. intros; order. Qed.
Lemma has_none x : has (Signs false false false) x -> False. Proof. intros; order. Qed.
Lemma has_same s x z : has s x -> x = z -> has s z. Proof. now intros ? <-. Qed.
Lemma has_positive x : has POSITIVE x -> 0 < x. Proof. intros; order. Qed.
Lemma has_weak x : has WEAK x -> 0 <= x. Proof. intros; order. Qed.
Lemma has_zero x : has ZERO x -> x = 0. Proof. intros; order. Qed.
Lemma is_positive x : 0 < x -> has POSITIVE x. Proof. intros; order. Qed.
Lemma is_negative x : x < 0 -> has (Signs true false false) x. Proof. intros; order. Qed.
Lemma is_weak x : 0 <= x -> has WEAK x. Proof. intros; order. Qed.
Lemma is_zero x z : x = z -> has ZERO (x - z). Proof. intros; order. Qed.
Lemma has_mul s t x z : has s x -> has t z -> has (times s t) (x * z).
Proof. intros; destruct (Req_dec x 0), (Req_dec z 0); subst; order. Qed.
Lemma has_add s t x z : has s x -> has t z -> has (plus s t) (x + z). Proof. intros; order. Qed.
Lemma has_div s x z : has s x -> has POSITIVE z -> has s (x / z).
Proof. intros ? H%has_positive%Rinv_0_lt_compat; unfold Rdiv; destruct (Req_dec x 0); subst; order. Qed.
Lemma has_pow k s x : has s x -> has (power s k) (x ^ k).
Proof.
  intros H; induction k as [[|[|k]] IH] using Wf_nat.lt_wf_ind.
  - apply is_positive; simpl; lra.
  - now rewrite pow_1.
  - replace (x ^ S (S k)) with (x * x * x ^ k) by (simpl; ring).
    apply has_mul; [clear IH; destruct (Req_dec x 0); subst; order | auto].
Qed.
Lemma has_whole n : has (sign_of n) (IZR n).
Proof.
  destruct n as [|p|p]; [order | apply is_positive | apply is_negative]; now apply IZR_lt.
Qed.
Lemma has_ratio n d : has (sign_of n) (IZR n / IZR (Zpos d)).
Proof. apply has_div; [apply has_whole | exact (has_whole (Zpos d))]. Qed.
Lemma by_contradiction s x : (has (times (sign_of (-1)) (others s)) (- x) -> False) -> has s x.
Proof. intros; order; exfalso; auto. Qed.
Lemma not_positive : has POSITIVE 0 -> False. Proof. order. Qed.

(** * Comparisons. One that is "true should it have a value" is the denial of its opposite. *)

Lemma lt_intro a b x z : b = Val z -> a = Val x -> has POSITIVE (z - x) -> Lt a b.
Proof. intros -> -> ?; simpl; order. Qed.
Lemma le_intro a b x z : b = Val z -> a = Val x -> has WEAK (z - x) -> Le a b.
Proof. intros -> -> ?; simpl; order. Qed.
Lemma eq_intro a b x z : a = Val x -> b = Val z -> has ZERO (x - z) -> Eq a b.
Proof. intros -> -> ?; simpl; order. Qed.
Lemma ne_intro a b x z : a = Val x -> b = Val z -> has NONZERO (x - z) -> Ne a b.
Proof. intros -> -> ?; simpl; order. Qed.
Lemma lt_use a b x z : b = Val z -> a = Val x -> ~ Le b a -> has POSITIVE (z - x).
Proof. intros -> ->; simpl; intros; order. Qed.
Lemma le_use a b x z : b = Val z -> a = Val x -> ~ Lt b a -> has WEAK (z - x).
Proof. intros -> ->; simpl; intros; order. Qed.
Lemma eq_use a b x z : a = Val x -> b = Val z -> ~ Ne a b -> has ZERO (x - z).
Proof. intros -> ->; simpl; intros; order; exfalso; lra. Qed.
Lemma ne_use a b x z : a = Val x -> b = Val z -> ~ Eq a b -> has NONZERO (x - z).
Proof. intros -> ->; simpl; intros; order. Qed.
Lemma lt_weak a b : Lt a b -> ~ Le b a. Proof. values; simpl; lra. Qed.
Lemma le_weak a b : Le a b -> ~ Lt b a. Proof. values; simpl; lra. Qed.
Lemma eq_weak a b : Eq a b -> ~ Ne a b. Proof. values; simpl; tauto. Qed.
Lemma ne_weak a b : Ne a b -> ~ Eq a b. Proof. values; simpl; tauto. Qed.
Lemma ne_sides a b : Ne a b -> Lt a b \/ Lt b a. Proof. values; simpl; lra. Qed.
Lemma ne_weak_sides a b : ~ Eq a b -> ~ Le b a \/ ~ Le a b. Proof. values; simpl; lra. Qed.
Lemma eq_replace a b z : real a -> b = Val z -> ~ Ne a b -> a = Val z.
Proof. intros -> -> H; f_equal; now apply NNPP. Qed.
Lemma opposite (P Q : Prop) : (P -> ~ Q) -> ~ Q \/ ~ P. Proof. destruct (classic P); tauto. Qed.
Lemma both_or (P P' Q Q' : Prop) : P \/ P' -> Q \/ Q' -> (P /\ Q) \/ (P' \/ Q'). Proof. tauto. Qed.
Lemma or_both (P P' Q Q' : Prop) : P \/ P' -> Q \/ Q' -> (P \/ Q) \/ (P' /\ Q'). Proof. tauto. Qed.
Lemma by_cases (P Q G : Prop) : P \/ Q -> (P -> G) -> (Q -> G) -> G. Proof. tauto. Qed.

(** * Values *)

Lemma val_same a x z : a = Val x -> x = z -> a = Val z. Proof. congruence. Qed.
Lemma val_add a b x z : a = Val x -> b = Val z -> Add a b = Val (x + z). Proof. now intros -> ->. Qed.
Lemma val_mul a b x z : a = Val x -> b = Val z -> Mul a b = Val (x * z). Proof. now intros -> ->. Qed.
Lemma val_pow k a x : a = Val x -> Pow a (Z.of_nat k) = Val (x ^ k).
Proof. intros ->; simpl; rewrite when_true, pow_powerRZ; auto; lia. Qed.
Lemma val_inverse k a x z : a = Val x -> x * z = 1 -> Pow a (- Z.of_nat k) = Val (z ^ k).
Proof.
  intros -> H; assert (x <> 0) by nra; simpl; rewrite when_true, powerRZ_neg', <- pow_powerRZ, <- pow_inv by auto.
  do 2 f_equal; apply (Rmult_eq_reg_l x); auto; rewrite H; now field.
Qed.
Lemma val_reciprocal a x : a = Val x -> x <> 0 -> Pow a (-1) = Val (/ x).
Proof. intros; rewrite <- (pow_1 (/ x)); eapply (val_inverse 1); [eauto | now field]. Qed.
Lemma val_ratio n d : (IZR n / IZR (Zpos d))%X = Val (IZR n / IZR (Zpos d)).
Proof. apply val_mul, val_reciprocal; auto; now apply not_0_IZR. Qed.
Lemma val_even k a z : Pow (Abs a) (2 * k) = Val z -> Pow a (2 * k) = Val z.
Proof.
  destruct a as [x| |]; try easy; unfold Abs, Pow, on1; intros <-.
  assert (powerRZ (Rabs x) (2 * k) = powerRZ x (2 * k)) as ->.
  { destruct k; simpl; auto; now rewrite Pos2Nat.inj_xO, !pow_mult, pow2_abs. }
  cases; auto; exfalso; pose proof (Rabs_no_R0 x); destruct (Req_dec x 0); subst; rewrite ?Rabs_R0 in *; tauto.
Qed.
Lemma val_ln a x l : a = Val x -> exp l = x -> Ln a = Val l.
Proof. intros -> <-; simpl; rewrite when_true, ln_exp; auto using exp_pos. Qed.
Lemma val_exp a x z : a = Val x -> exp x = z -> Exp a = Val z. Proof. now intros -> <-. Qed.
Lemma val_abs a x z : a = Val x -> has WEAK z -> z ^ 2 = x ^ 2 -> Abs a = Val z.
Proof. intros -> ?%has_weak ?; simpl; f_equal; unfold Rabs; destruct Rcase_abs; nra. Qed.
Lemma val_min a b x z m : a = Val x -> b = Val z -> Rmin x z = m -> Min a b = Val m. Proof. now intros -> -> <-. Qed.
Lemma val_max a b x z m : a = Val x -> b = Val z -> Rmin x z = m -> Max a b = Val (x + z - m).
Proof. intros -> -> <-; unfold Max; simpl; f_equal; unfold Rmax, Rmin; destruct Rle_dec; lra. Qed.
Lemma val_then (c : Prop) a b x : c -> a = Val x -> when c a b = Val x. Proof. intros; now rewrite when_true. Qed.
Lemma val_else (c : Prop) a b x : ~ c -> b = Val x -> when c a b = Val x. Proof. intros; now rewrite when_false. Qed.
Lemma val_when c a b x z : a = Val x -> b = Val z -> when c a b = Val (part (when c x z)).
Proof. intros -> ->; now cases. Qed.

Lemma ln_inv a l : Ln a = Val l -> a = Val (exp l).
Proof. values; simpl; try easy; cases; try easy; intros [= <-]; now rewrite exp_ln. Qed.
Lemma mul_inv a b w : Mul a b = Val w -> exists x z, a = Val x /\ b = Val z /\ w = x * z.
Proof. values; try easy; intros [= <-]; eauto. Qed.
Lemma add_inv a b w : Add a b = Val w -> exists x z, a = Val x /\ b = Val z /\ w = x + z.
Proof. values; try easy; intros [= <-]; eauto. Qed.
Lemma reciprocal_inv a w : Pow a (-1) = Val w -> exists x, a = Val x /\ x <> 0 /\ w = / x.
Proof.
  values; try easy; simpl; cases; try easy; intros [= <-]; exists x; rewrite Rmult_1_r; intuition lia.
Qed.
Ltac invert := repeat match goal with
  | H : Mul _ _ = Val _ |- _ => apply mul_inv in H as (? & ? & ? & ? & ?)
  | H : Add _ _ = Val _ |- _ => apply add_inv in H as (? & ? & ? & ? & ?)
  | H : Pow _ (-1) = Val _ |- _ => apply reciprocal_inv in H as (? & ? & ? & ?)
  | H : Val _ = Val _ |- _ => injection H as H end.

Lemma rpow_exp l p : rpow (exp l) p = exp (p * l).
Proof. unfold rpow; pose proof (exp_pos l); destruct Rlt_dec; [now rewrite ln_exp | lra]. Qed.
Lemma rpow_0 x p : x <= 0 -> rpow x p = 0. Proof. unfold rpow; destruct Rlt_dec; lra. Qed.
Lemma val_power a b z : Exp (b * Ln a) = Val z -> Power a b = Val z.
Proof.
  destruct (b * Ln a)%X eqn:H; try easy; apply mul_inv in H as (p & l & -> & ->%ln_inv & ->); intros <-.
  unfold Power; simpl; rewrite when_true, rpow_exp; auto using exp_pos.
Qed.
Lemma val_power_of_0 a b p : a = Val 0 -> b = Val p -> has POSITIVE p -> Power a b = Val 0.
Proof. intros -> -> ?%has_positive; unfold Power; simpl; rewrite when_true, rpow_0; auto; lra. Qed.
Lemma exp_whole k l : exp (IZR k * l) = powerRZ (exp l) k.
Proof. rewrite powerRZ_Rpower by apply exp_pos; unfold Rpower; now rewrite ln_exp. Qed.
Lemma val_power_whole k a b x z : a = Val x -> b = Val (IZR k) -> has POSITIVE x -> Pow a k = Val z -> Power a b = Val z.
Proof.
  intros -> -> H%has_positive <-; unfold Power; simpl; rewrite !when_true by lra.
  now rewrite <- (exp_ln x H), rpow_exp, exp_whole.
Qed.
Lemma val_wide k a x l m z : a = Val x -> exp l = x -> exp m = z -> m = IZR k * l -> Pow a k = Val z.
Proof. intros -> <- <- ->; simpl; rewrite when_true, exp_whole; auto using exp_neq_0. Qed.
Lemma val_root k a b x r z :
  a = Val x -> b = Val (IZR k / 2) -> has WEAK r -> r ^ 2 = x -> (k =? 0)%Z = false -> Pow r k = Val z -> Power a b = Val z.
Proof.
  intros -> -> [H| <-]%has_weak <- ?%Z.eqb_neq E.
  - rewrite <- E; unfold Power; simpl; rewrite !when_true by nra; rewrite <- (exp_ln r H), Rmult_1_r, <- exp_plus.
    rewrite rpow_exp, <- exp_whole; do 2 f_equal; field.
  - simpl in E; cases; try easy; assert (0 < k)%Z by (destruct o; [lra | lia]).
    destruct k; try easy; simpl in E; rewrite pow_i in E by lia; rewrite <- E.
    eapply val_power_of_0; [f_equal; ring | auto | apply (has_ratio (Zpos p) 2)].
Qed.

(** * Logarithms, as equations exp l = x *)

Lemma log_self x : has POSITIVE x -> exp (ln x) = x. Proof. intros ?%has_positive; now apply exp_ln. Qed.
Lemma log_mul k l x z : exp k = x -> exp l = z -> exp (k + l) = x * z. Proof. intros <- <-; apply exp_plus. Qed.
Lemma log_div k l x z : exp k = x -> exp l = z -> exp (k - l) = x / z.
Proof. intros <- <-; unfold Rminus; now rewrite exp_plus, exp_Ropp. Qed.
Lemma log_pow k l x : exp l = x -> exp (IZR (Z.of_nat k) * l) = x ^ k.
Proof. intros <-; now rewrite exp_whole, pow_powerRZ. Qed.
Lemma log_root l x r : exp l = x -> has WEAK r -> r ^ 2 = x -> exp (l / 2) = r.
Proof.
  intros <- ?%has_weak H; replace l with (l / 2 + l / 2) in H by field; rewrite exp_plus in H.
  pose proof (exp_pos (l / 2)); nra.
Qed.
Lemma log_same k l x z : exp k = x -> k = l -> x = z -> exp l = z. Proof. congruence. Qed.
Lemma log_sign l x s : exp l = x -> has s l <-> has s (x - 1).
Proof.
  intros <-; pose proof (exp_increasing 0 l); pose proof (exp_increasing l 0); rewrite exp_0 in *.
  destruct (Req_dec l 0) as [->|]; [rewrite exp_0 |]; unfold has; repeat destruct Rlt_dec; try tauto; exfalso; lra.
Qed.
Lemma has_exp x : has POSITIVE (exp x). Proof. apply is_positive, exp_pos. Qed.
Lemma ln_tangent x : 0 < x -> ln x <= x - 1.
Proof. intros; pose proof (exp_ineq1_le (ln x)) as E; rewrite exp_ln in E; lra. Qed.
Lemma tangent a : ~ Lt (a - 1) (Ln a).
Proof. values; simpl; auto; cases; auto; pose proof (@ln_tangent x); lra. Qed.

(** * Roots, absolute values, minima and choices *)

Lemma root_square x : has WEAK x -> sqrt x ^ 2 = x. Proof. intros ?%has_weak; now apply pow2_sqrt. Qed.
Lemma has_root s x : has WEAK x -> has s x -> has s (sqrt x).
Proof. intros H ?; pose proof (root_square H); pose proof (sqrt_pos x); destruct (Req_dec (sqrt x) 0); order. Qed.
Lemma has_abs x : has WEAK (Rabs x). Proof. apply is_weak, Rabs_pos. Qed.
Lemma abs_above x z : has WEAK z -> z ^ 2 = x ^ 2 -> has WEAK (z - x).
Proof. intros ?%has_weak ?; apply is_weak; nra. Qed.
Lemma min_first x z : has WEAK (z - x) -> Rmin x z = x. Proof. intros ?%has_weak; apply Rmin_left; lra. Qed.
Lemma min_swap x z m : Rmin z x = m -> Rmin x z = m. Proof. now rewrite Rmin_comm. Qed.
Lemma min_below x z m : Rmin x z = m -> has WEAK (x - m).
Proof. intros <-; apply is_weak; pose proof (Rmin_l x z); lra. Qed.
Lemma has_min s t x z : has s x -> has t z -> has (least s t) (Rmin x z).
Proof. intros; unfold Rmin; destruct Rle_dec; order. Qed.
Lemma has_when c s t (x z : R) : has s x -> has t z -> has (either s t) (part (when c x z)).
Proof. intros; cases; simpl; order. Qed.
Lemma when_between c (x z m : R) :
  Rmin x z = m -> has WEAK (part (when c x z) - m) /\ has WEAK (x + z - m - part (when c x z)).
Proof. intros <-; unfold Rmin; destruct Rle_dec; cases; split; apply is_weak; simpl; lra. Qed.
