//! Reduced ordered decision diagrams (Bryant, 1986), with a branch for each value of a cell. Two diagrams mean the same
//! just if they have the same form here, which is how a symmetry of ground rules is shown.

use super::{Ground, Leaf, Node, NodeId, Values};
use hashbrown::HashMap;

type FormId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    Leaf(Leaf),
    Cell(usize, Vec<FormId>),
}

pub struct Ordered<'g> {
    ground: &'g Ground,
    forms: Vec<Form>,
    ids: HashMap<Form, FormId>,
    selections: HashMap<(usize, Values, FormId, FormId), FormId>,
    /// How many more selections may be worked out. The forms can be far larger than the diagrams.
    allowance: usize,
}

impl<'g> Ordered<'g> {
    pub fn new(ground: &'g Ground, allowance: usize) -> Self {
        Self { ground, forms: Vec::new(), ids: HashMap::new(), selections: HashMap::new(), allowance }
    }

    /// Whether a symmetry may have gone unshown for lack of allowance.
    pub fn is_exhausted(&self) -> bool {
        self.allowance == 0
    }

    /// Whether the rules are shown to stay the same when the cells are permuted.
    pub fn is_symmetry(&mut self, permutation: &[usize]) -> bool {
        let identity: Vec<usize> = (0..permutation.len()).collect();
        for turn in &self.ground.turns {
            for roots in [&[turn.ending], &[turn.stuck_ending], &turn.actions[..]] {
                let permuted = self.forms_of(roots, permutation);
                if permuted.is_none() || permuted != self.forms_of(roots, &identity) {
                    return false;
                }
            }
        }
        true
    }

    fn forms_of(&mut self, roots: &[NodeId], permutation: &[usize]) -> Option<Vec<FormId>> {
        let nothing = self.add(Form::Leaf(Leaf::Nothing));
        let mut forms = roots.iter().map(|&root| self.form_of(root, permutation)).collect::<Option<Vec<_>>>()?;
        forms.retain(|&form| form != nothing);
        forms.sort_unstable();
        forms.dedup();
        Some(forms)
    }

    fn form_of(&mut self, root: NodeId, permutation: &[usize]) -> Option<FormId> {
        let mut forms = HashMap::new();
        for id in self.ground.diagram.below(root) {
            let form = match &self.ground.diagram[id] {
                Node::Leaf(Leaf::Move(effect)) => self.add(Form::Leaf(Leaf::Move(effect.permuted(permutation)))),
                Node::Leaf(Leaf::Unforeseen { .. }) => self.add(Form::Leaf(Leaf::Fault)),
                Node::Leaf(leaf) => self.add(Form::Leaf(leaf.clone())),
                &Node::Test { cell, branches: [(values, yes), (_, no)] } => {
                    self.select(permutation[cell], values, forms[&yes], forms[&no])?
                }
                Node::Try { .. } => return None,
            };
            forms.insert(id, form);
        }
        Some(forms[&root])
    }

    fn add(&mut self, form: Form) -> FormId {
        if let Form::Cell(_, children) = &form
            && children.iter().all(|&child| child == children[0])
        {
            return children[0];
        }
        *self.ids.entry(form).or_insert_with_key(|form| {
            self.forms.push(form.clone());
            self.forms.len() - 1
        })
    }

    fn first_cell(&self, form: FormId) -> usize {
        if let Form::Cell(cell, _) = self.forms[form] { cell } else { usize::MAX }
    }

    fn cofactor(&self, form: FormId, cell: usize, value: usize) -> FormId {
        match &self.forms[form] {
            Form::Cell(own, children) if *own == cell => children[value],
            _ => form,
        }
    }

    /// `yes` where `cell` has one of `values`, and else `no`.
    fn select(&mut self, cell: usize, values: Values, yes: FormId, no: FormId) -> Option<FormId> {
        if yes == no {
            return Some(yes);
        }
        if let Some(&known) = self.selections.get(&(cell, values, yes, no)) {
            return Some(known);
        }
        self.allowance = self.allowance.checked_sub(1)?;
        let first = cell.min(self.first_cell(yes)).min(self.first_cell(no));
        let mut children = Vec::new();
        for value in 0..self.ground.cells.values(first).len() {
            let [yes, no] = [yes, no].map(|form| self.cofactor(form, first, value));
            children.push(match (first == cell, values >> value & 1 == 1) {
                (true, true) => yes,
                (true, false) => no,
                (false, _) => self.select(cell, values, yes, no)?,
            });
        }
        let form = self.add(Form::Cell(first, children));
        self.selections.insert((cell, values, yes, no), form);
        Some(form)
    }
}
