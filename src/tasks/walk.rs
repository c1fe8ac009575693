//! Reads a listing of memos one at a time, for callers that stop when they have enough.

use memos_mcp_tools::{Context, Error};

use crate::{
    api::{self, Memo, MemoListMemosInput},
    client::{self, MAX_PAGE_SIZE},
};

pub(crate) struct Walk<'a> {
    cx: &'a Context,
    rows: std::vec::IntoIter<Memo>,
    next_page: Option<MemoListMemosInput>,
}

impl<'a> Walk<'a> {
    /// The first page has `expected` rows. A caller that wants more is discarding some, so each
    /// later page is larger.
    pub(crate) fn new(cx: &'a Context, listing: MemoListMemosInput, expected: usize) -> Self {
        let page_size =
            Some(i32::try_from(expected).unwrap_or(MAX_PAGE_SIZE).clamp(1, MAX_PAGE_SIZE));
        Self {
            cx,
            rows: Vec::new().into_iter(),
            next_page: Some(MemoListMemosInput { page_size, ..listing }),
        }
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Memo>, Error> {
        while self.rows.len() == 0
            && let Some(listing) = self.next_page.take()
        {
            client::pace(self.cx).await?;
            let page = api::memo_list_memos(self.cx, listing.clone()).await?;
            self.rows = page.memos.into_iter();
            self.next_page =
                super::given(Some(page.next_page_token)).map(|token| MemoListMemosInput {
                    page_token: Some(token),
                    page_size: listing.page_size.map(|size| (size * 4).min(MAX_PAGE_SIZE)),
                    ..listing
                });
        }
        Ok(self.rows.next())
    }

    /// The next memos that are `wanted`, up to `count`.
    pub(crate) async fn take(
        &mut self,
        count: usize,
        mut wanted: impl FnMut(&Memo) -> bool,
    ) -> Result<Vec<Memo>, Error> {
        let mut memos = Vec::new();
        while memos.len() < count
            && let Some(memo) = self.next().await?
        {
            if wanted(&memo) {
                memos.push(memo);
            }
        }
        Ok(memos)
    }
}
