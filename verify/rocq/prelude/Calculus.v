(** Derivatives, and the mean value rule. *)
From Coquelicot Require Import Coquelicot.
Require Export Bets.
Set Implicit Arguments. Unset Strict Implicit.

Definition smooth (g : R -> R) (F D : X -> X) :=
  forall t x : R, F t = x -> g t = x /\ continuous g t /\ forall d : R, D t = d -> is_derive g t d.
Definition derives F D := exists g, smooth g F D.

Lemma derive_continuous (g : R -> R) t d : is_derive g t d -> continuous g t.
Proof. intros; apply @ex_derive_continuous; now exists d. Qed.
Lemma derive_same (g : R -> R) t (d e : R) : is_derive g t d -> d = e -> is_derive g t e. Proof. now intros ? <-. Qed.
Lemma near (P : R -> Prop) a x b : a < x < b -> (forall t, a < t < b -> P t) -> locally x P.
Proof. intros [? ?] ?; apply (locally_interval P x a b); auto. Qed.
Lemma continuous_intro (g : R -> R) x :
  (forall eps, 0 < eps -> locally x (fun t => Rabs (g t - g x) < eps)) -> continuous g x.
Proof. intros H; apply filterlim_locally; intros [eps ?]; now apply H. Qed.
Lemma continuous_elim (g : R -> R) x eps : continuous g x -> 0 < eps -> locally x (fun t => Rabs (g t - g x) < eps).
Proof. intros H E; exact (proj1 (filterlim_locally g (g x)) H (mkposreal eps E)). Qed.

Lemma rpow_derive x p : 0 < x -> is_derive (fun x => rpow x p) x (p * rpow x (p - 1)).
Proof.
  intros H; apply (is_derive_ext_loc (fun x => exp (p * ln x))).
  - apply (@near _ 0 x (x + 1)); [lra |]; intros; unfold rpow; destruct Rlt_dec; lra.
  - auto_derive; auto; unfold rpow; destruct Rlt_dec; try lra.
    replace (p * ln x) with ((p - 1) * ln x + ln x) by ring; rewrite exp_plus, exp_ln by auto; field; lra.
Qed.
Lemma rpow_small p eps : 0 < p -> 0 < eps ->
  exists delta, 0 < delta /\ forall x q, x < delta -> p <= q -> Rabs (rpow x q) < eps.
Proof.
  intros P E; exists (exp (Rmin 0 (ln eps / p))); split; [apply exp_pos |]; intros x q X Q.
  unfold rpow; destruct Rlt_dec as [L|]; [| now rewrite Rabs_R0].
  apply (ln_increasing _ _ L) in X; rewrite ln_exp in X; apply Rmin_Rgt_l in X as [? X%Rlt_div_r]; auto.
  rewrite Rabs_right, <- (exp_ln eps E) by (left; apply exp_pos); apply exp_increasing; nra.
Qed.
Lemma rpow_continuous (g h : R -> R) t :
  continuous g t -> continuous h t -> 0 < g t \/ 0 < h t -> continuous (fun t => rpow (g t) (h t)) t.
Proof.
  intros G H P; destruct (Rlt_dec 0 (g t)) as [L|L].
  - apply (continuous_ext_loc _ (fun t => exp (h t * ln (g t)))).
    + generalize (continuous_elim G L); apply filter_imp; intros u ?%Rabs_def2; unfold rpow; destruct Rlt_dec; lra.
    + apply continuous_exp_comp, @continuous_mult, continuous_comp, continuous_ln; auto.
  - apply continuous_intro; intros eps E; assert (Q : 0 < h t / 2) by lra; destruct (rpow_small Q E) as (d & D & Small).
    generalize (filter_and _ _ (continuous_elim G D) (continuous_elim H Q)); apply filter_imp.
    intros u [?%Rabs_def2 ?%Rabs_def2]; rewrite (@rpow_0 (g t)), Rminus_0_r by lra; apply Small; lra.
Qed.
Lemma rpow_flat p : 0 < p - 1 -> is_derive (fun x => rpow x p) 0 0.
Proof.
  intros P; apply is_derive_Reals; intros eps E; destruct (rpow_small P E) as (d & D & Small); exists (mkposreal d D).
  intros h ? [? _]%Rabs_def2; rewrite Rplus_0_l, (@rpow_0 0), !Rminus_0_r by lra.
  replace (rpow h p / h) with (rpow h (p - 1)); [apply Small; auto; lra |]; unfold rpow; destruct Rlt_dec; [| now field].
  replace (p * ln h) with ((p - 1) * ln h + ln h) by ring; rewrite exp_plus, exp_ln by auto; now field.
Qed.
Lemma power_inv a b w : Power a b = Val w ->
  exists x p, a = Val x /\ b = Val p /\ (0 < x \/ x = 0 /\ 0 < p) /\ w = rpow x p.
Proof. values; try easy; unfold Power; simpl; cases; try easy; intros [= <-]; eauto 6. Qed.

(** * The rules of differentiation, in the shapes that the kernel writes *)

Ltac at_point := repeat match goal with
  | S : smooth _ ?F _, H : ?F _ = Val _ |- _ => apply S in H as (? & ? & ?) end.

Lemma d_id : derives (fun t => t) (fun _ => 1).
Proof.
  exists (fun t => t); intros t x [= <-]; split; [| split]; auto using continuous_id; intros d [= <-]; apply @is_derive_id.
Qed.
Lemma d_constant c : derives (fun _ => c) (fun _ => 0).
Proof.
  exists (fun _ => part c); intros t x ->; split; [| split]; auto using continuous_const.
  intros d [= <-]; apply @is_derive_const.
Qed.
Lemma d_weaken F D (E : X -> X) : derives F D -> (forall t x d : R, F t = x -> E t = d -> D t = d) -> derives F E.
Proof. intros [g S] H; exists g; intros t x Y; destruct (S t x Y) as (? & ? & ?); split; [| split]; eauto. Qed.
Lemma d_add F D G E : derives F D -> derives G E -> derives (fun t => F t + G t)%X (fun t => D t + E t)%X.
Proof.
  intros [g S] [h T]; exists (fun t => g t + h t); intros t x ?; invert; at_point; subst; split; [| split]; auto.
  - now apply @continuous_plus.
  - intros; invert; subst; apply @is_derive_plus; auto.
Qed.
Lemma d_mul F D G E : derives F D -> derives G E -> derives (fun t => F t * G t)%X (fun t => D t * G t + F t * E t)%X.
Proof.
  intros [g S] [h T]; exists (fun t => g t * h t); intros t x ?; invert; at_point; subst; split; [| split]; auto.
  - now apply @continuous_mult.
  - intros; invert; at_point; subst; apply (is_derive_mult g h); auto using Rmult_comm.
Qed.
Ltac reshape := cbv beta; intros; invert; subst; repeat match goal with H : _ = Val _ |- _ => rewrite H in *; clear H end;
  injections; subst; simpl; f_equal; ring.
Lemma d_add_left F D : derives F D -> forall c, derives (fun t => F t + c)%X D.
Proof. intros H c; apply (d_weaken (d_add H (d_constant c))); reshape. Qed.
Lemma d_add_right F D : derives F D -> forall c, derives (fun t => c + F t)%X D.
Proof. intros H c; apply (d_weaken (d_add (d_constant c) H)); reshape. Qed.
Lemma d_mul_left F D : derives F D -> forall c, derives (fun t => F t * c)%X (fun t => D t * c)%X.
Proof. intros H c; apply (d_weaken (d_mul H (d_constant c))); reshape. Qed.
Lemma d_mul_right F D : derives F D -> forall c, derives (fun t => c * F t)%X (fun t => c * D t)%X.
Proof. intros H c; apply (d_weaken (d_mul (d_constant c) H)); reshape. Qed.
Lemma d_chain U W F D : derives U W -> (forall a x, U a = Val x -> real a) -> derives F D ->
  derives (fun t => U (F t)) (fun t => W (F t) * D t)%X.
Proof.
  intros [u T] Strict [g S]; exists (fun t => u (g t)); intros t x H; pose proof (Strict _ _ H) as Y.
  rewrite Y in H |- *; apply S in Y as (Y & ? & ?); rewrite <- Y in *; destruct (T _ _ H) as (? & ? & ?); split; [| split]; auto.
  - now apply continuous_comp.
  - intros; invert; subst; eapply derive_same; [apply (is_derive_comp u g); eauto | apply Rmult_comm].
Qed.
Lemma d_exp F D : derives F D -> derives (fun t => Exp (F t)) (fun t => Exp (F t) * D t)%X.
Proof.
  apply (@d_chain Exp Exp); [| now intros []]; exists exp; intros t x [= <-]; split; [| split]; auto using continuous_exp.
  intros d [= <-]; apply is_derive_exp.
Qed.
Lemma d_ln F D : derives F D -> derives (fun t => Ln (F t)) (fun t => D t / F t)%X.
Proof.
  intros H; eapply d_weaken; [apply (@d_chain Ln (fun a => Pow a (-1))), H; [| now intros []] |].
  - exists ln; intros t x [= ->]%ln_inv; pose proof (exp_pos x); split; [| split]; auto using ln_exp, continuous_ln.
    intros; invert; subst; now apply is_derive_ln.
  - intros t x d _ (? & ? & -> & -> & ->)%mul_inv; simpl; f_equal; ring.
Qed.
Lemma d_pow F D : derives F D -> forall k, derives (fun t => F t ^ k)%X (fun t => IZR k * F t ^ (k - 1) * D t)%X.
Proof.
  intros H k; apply (@d_chain (fun a => Pow a k) (fun a => IZR k * a ^ (k - 1))%X); [| now intros [] | auto].
  exists (fun x => powerRZ x k); intros t x Y; simpl in Y; cases; try easy; injections.
  assert (is_derive (fun x => powerRZ x k) t (IZR k * powerRZ t (k - 1))).
  { destruct k as [|p|p]; [simpl; auto_derive; auto; ring | |].
    - replace (Zpos p - 1)%Z with (Z.of_nat (pred (Pos.to_nat p))) by lia; rewrite <- pow_powerRZ; simpl powerRZ.
      auto_derive; auto; rewrite INR_IZR_INZ, positive_nat_Z; ring.
    - assert (t <> 0) by (destruct o; [auto | lia]); unfold Z.sub; rewrite powerRZ_add by auto; simpl powerRZ.
      auto_derive; [now apply pow_nonzero |]; change (Zneg p) with (- Zpos p)%Z.
      rewrite opp_IZR, INR_IZR_INZ, positive_nat_Z; destruct (Pos2Nat.is_succ p) as [j ->]; simpl; field.
      auto using pow_nonzero. }
  split; [| split]; eauto using derive_continuous; intros d; unfold Mul; simpl; cases; try easy; now intros [= <-].
Qed.
Lemma d_power F D : derives F D -> forall b c, (forall p q, b = Val p -> c = Val q -> q = p - 1) ->
  derives (fun t => Power (F t) b) (fun t => b * Power (F t) c * D t)%X.
Proof.
  intros H b c C; apply (@d_chain (fun a => Power a b) (fun a => b * Power a c)%X); [| now intros [] | auto].
  exists (fun x => rpow x (part b)); intros t x (? & p & [= <-] & -> & P & ->)%power_inv; simpl part; split; [| split]; auto.
  - apply (@rpow_continuous (fun x => x) (fun _ => p)); auto using continuous_id, continuous_const; lra.
  - intros d (? & ? & [= <-] & (? & q & [= <-] & -> & Q & ->)%power_inv & ->)%mul_inv; rewrite (C p q) in * by auto.
    destruct Q as [|[-> ?]]; [now apply rpow_derive | rewrite rpow_0, Rmult_0_r by lra; now apply rpow_flat].
Qed.
Lemma less_one b p q : b = Val p -> (b - 1)%X = Val q -> q = p - 1. Proof. intros -> [= <-]; ring. Qed.
Lemma one_less b c x z : b = Val x -> c = Val z -> z = x - 1 -> forall p q, b = Val p -> c = Val q -> q = p - 1.
Proof. congruence. Qed.
Lemma d_tower F D G E : derives F D -> derives G E ->
  derives (fun t => Power (F t) (G t)) (fun t => Power (F t) (G t) * (E t * Ln (F t) + G t * (D t / F t)))%X.
Proof.
  intros [g S] [h T]; exists (fun t => rpow (g t) (h t)); intros t x Y; rewrite Y.
  apply power_inv in Y as (a & p & A & B & ? & ->); rewrite A, B.
  apply S in A as (<- & Cg & Dg); apply T in B as (<- & Ch & Dh); split; [| split]; auto; [apply rpow_continuous; auto; lra |].
  intros; invert; subst; assert (L : 0 < g t) by lra; simpl in *; rewrite when_true in * by auto; injections; subst.
  apply (is_derive_ext_loc (fun t => exp (h t * ln (g t)))).
  - generalize (continuous_elim Cg L); apply filter_imp; intros u ?%Rabs_def2; unfold rpow; destruct Rlt_dec; lra.
  - auto_derive; [repeat split; auto; eexists; eauto |].
    erewrite !is_derive_unique by eauto; unfold rpow; destruct Rlt_dec; [field |]; lra.
Qed.
Lemma d_exponent G E : derives G E -> forall c, derives (fun t => Power c (G t)) (fun t => Power c (G t) * (E t * Ln c))%X.
Proof.
  intros H c; apply (d_weaken (d_tower (d_constant c) H)); intros t x d Y; rewrite Y.
  apply power_inv in Y as (a & p & -> & -> & _); intros (? & ? & [= <-] & (e & l & -> & L & ->)%mul_inv & ->)%mul_inv.
  rewrite L; apply ln_inv in L as [= ->]; rewrite (@val_reciprocal _ (exp l)); auto using exp_neq_0.
  simpl; f_equal; ring.
Qed.

Section Game.
Context {game : Game}.
Lemma d_sum (F D : R -> X -> X) : (forall y, derives (F y) (D y)) ->
  derives (fun t => total (fun y => F y t)) (fun t => total (fun y => D y t)).
Proof. intros H; unfold total; induction centred; [exact (d_constant 0) | now apply (d_add (H a))]. Qed.
End Game.

(** * The mean value rule *)

Definition rising (strict : bool) d := if strict then 0 < d else 0 <= d.
Lemma rises strict (g : R -> R) corners : forall a b, rising strict (b - a) -> (forall x, a <= x <= b -> continuous g x) ->
  (forall x, a < x < b -> ~ In x corners -> exists d, is_derive g x d /\ rising strict d) -> rising strict (g b - g a).
Proof.
  induction corners as [|c l IH]; intros a b L C D.
  - assert (a <= b) by (destruct strict; simpl in L; lra).
    destruct (MVT_gen g a b (fun x => part (when (a < x < b) (Derive g x) 1))) as (x & _ & ->);
      rewrite ?Rmin_left, ?Rmax_right by auto.
    + intros x I; rewrite when_true by auto; destruct (D x) as (d & ? & _); auto; apply Derive_correct; now exists d.
    + intros; now apply continuity_pt_filterlim, C.
    + cases; simpl; [destruct (D x) as (d & ->%is_derive_unique & ?); auto |]; destruct strict; simpl in *; nra.
  - destruct (classic (a < c < b)).
    + assert (rising strict (g c - g a) /\ rising strict (g b - g c)); [| destruct strict; simpl in *; lra].
      split; (apply IH; [destruct strict; simpl; lra | intros; apply C; lra | intros; apply D; [lra | intros []; auto; lra]]).
    + apply IH; auto; intros; apply D; auto; intros [->|]; auto.
Qed.
Definition above (strict : bool) := if strict then Lt else Le.
Lemma mean_value strict F D a b : derives F D -> real a -> real (F a) -> real (F b) -> above strict a b ->
  (forall t, real t -> a < t -> t < b -> F t == F t /\ above strict 0 (D t))%X -> above strict (F a) (F b).
Proof.
  intros [g S] A Fa Fb L H; rewrite A in *; clear A; set (s := part a) in *; destruct b as [e| |]; try now destruct strict.
  assert (I : forall x, s < x < e -> real (F x) /\ exists d : R, D x = d /\ rising strict d).
  { intros x []; destruct (H x eq_refl) as [P Q]; auto; split; [now destruct (F x) |].
    destruct (D x), strict; try easy; eauto. }
  rewrite Fa, Fb; destruct (S _ _ Fa) as (<- & ? & _), (S _ _ Fb) as (<- & ? & _).
  enough (rising strict (g e - g s)) by (destruct strict; simpl in *; lra).
  apply (@rises _ _ nil); [destruct strict; simpl in *; lra | |].
  - intros x [[| <-] [| ->]]; auto; now destruct (I x) as [(_ & ? & _)%S _].
  - intros x J _; destruct (I x J) as [(_ & _ & ?)%S (d & ? & ?)]; eauto.
Qed.
